summary: Backfill a range of dates
description: Runs a flow once for each day, hour or month of a range, a few at a time, and says how each went.
schema:
  order: [flow, from, to, step, args, parallelism, rerun]
  properties:
    args: { type: object }
value:
  modules:
    - id: plan
      summary: Check the flow and the range
      value:
        type: script
        path: f/fantail/backfill/plan_backfill
        input_transforms:
          flow: { type: javascript, expr: JSON.stringify(flow_input.flow) }
          from: { type: javascript, expr: flow_input.from }
          to: { type: javascript, expr: flow_input.to }
          step: { type: javascript, expr: flow_input.step }
          args: { type: javascript, expr: JSON.stringify(flow_input.args) }
          parallelism: { type: javascript, expr: flow_input.parallelism }
          rerun: { type: javascript, expr: flow_input.rerun }
      retry: &while_windmill_is_away
        constant: { attempts: 90, seconds: 10 }
        retry_if: { expr: '["OutageError", "ExecutionErr"].includes(result.error?.name)' }

    # Each round rewrites a list of its loop's rounds, so a long backfill is two short loops.
    - id: run_dates
      summary: Run every date
      value:
        type: whileloopflow
        modules:
          - id: rounds
            summary: A hundred rounds at most
            value:
              type: whileloopflow
              modules:
                - id: advance
                  summary: Note the runs that have ended, and start the next
                  value: { type: script, path: f/fantail/backfill/advance_backfill }
                  retry: *while_windmill_is_away
                  stop_after_if: { expr: result.done }
                  sleep: { type: javascript, expr: result.pause }

                - id: pause
                  summary: Pause, holding no worker
                  value: { type: identity }
                  stop_after_if: { expr: flow_input.iter.index >= 99 }

          - id: go_on
            summary: Go on while dates are left
            value: { type: identity }
            stop_after_if: { expr: result.at(-1).done }

    - id: report
      summary: Say how each date went
      value: { type: script, path: f/fantail/backfill/report_backfill }
      retry: *while_windmill_is_away
