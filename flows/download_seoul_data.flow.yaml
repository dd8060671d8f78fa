summary: Download a Seoul data set
description: Saves every row of a service as a CSV file under the file_root folder, after waiting for the data if asked to.
schema:
  order: [service, date, offset, timezone, filters, path, overwrite, concurrency, timeout, poke_interval, soft_fail]
  properties:
    timezone:
      type: string
      description: Has no effect, since Seoul's data is always by Seoul's clock
    timeout:
      description: Seconds to wait for the data to appear. 0 downloads what is there now
      default: 0
value:
  modules:
    - id: wait_for_data
      summary: Wait for the data
      skip_if: { expr: Number(flow_input.timeout ?? 0) === 0 }
      value:
        type: flow
        path: f/fantail/wait_for_seoul_data
        input_transforms:
          service: { type: javascript, expr: flow_input.service }
          date: { type: javascript, expr: flow_input.date }
          offset: { type: javascript, expr: flow_input.offset }
          filters: { type: javascript, expr: flow_input.filters }
          timeout: { type: javascript, expr: flow_input.timeout }
          poke_interval: { type: javascript, expr: flow_input.poke_interval }
          soft_fail: { type: javascript, expr: flow_input.soft_fail }
      stop_after_if: { expr: result.status === "skipped", skip_if_stopped: true }

    - id: save
      summary: Fetch every page and save the file
      value:
        type: script
        path: f/fantail/seoul/save_seoul_csv
        input_transforms:
          seoul_open_data: { type: static, value: "$res:f/fantail/seoul_open_data" }
          file_root: { type: static, value: "$res:f/fantail/file_root" }
          service: { type: javascript, expr: JSON.stringify(flow_input.service) }
          date: { type: javascript, expr: flow_input.date }
          offset: { type: javascript, expr: flow_input.offset }
          filters: { type: javascript, expr: JSON.stringify(flow_input.filters) }
          path: { type: javascript, expr: JSON.stringify(flow_input.path) }
          overwrite: { type: javascript, expr: flow_input.overwrite }
          concurrency: { type: javascript, expr: flow_input.concurrency }
