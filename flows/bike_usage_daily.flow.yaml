summary: Wait for yesterday's bike use
description: Waits, holding no worker, until Seoul has published tbCycleRentUseDayInfo for the day before the run.
schema:
  order: [date, poke_interval, timeout, soft_fail]
  properties:
    date:
      description: The day of the data, as YYYY-MM-DD. Empty means yesterday in Seoul
    poke_interval:
      type: number
      description: Seconds from the end of one poke to the next
      default: 600
value:
  modules:
    - id: wait_for_usage
      summary: Wait for the day's bike use
      value:
        type: flow
        path: f/fantail/wait_for_seoul_data
        input_transforms:
          service: { type: static, value: tbCycleRentUseDayInfo }
          date: { type: javascript, expr: flow_input.date }
          mode: { type: static, value: reschedule }
          poke_interval: { type: javascript, expr: 'String(flow_input.poke_interval ?? "") || 600' }
          timeout: { type: javascript, expr: flow_input.timeout }
          soft_fail: { type: javascript, expr: flow_input.soft_fail }
      stop_after_if: { expr: result.status === "skipped", skip_if_stopped: true }
