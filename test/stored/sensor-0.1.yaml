summary: Wait until f/team/enough_lines is ready
description: Made by fantail sensor. Run that again after changing the script's parameters or upgrading fantail.
schema:
  $schema: https://json-schema.org/draft/2020-12/schema
  type: object
  order:
    - file
    - at_least
    - mode
    - poke_interval
    - timeout
    - soft_fail
    - exponential_backoff
    - max_wait
  properties:
    file:
      type: string
      description: ""
    at_least:
      type: string
      description: ""
      default: "1"
    mode:
      type: string
      description: reschedule holds no worker between pokes. poke stays in its job, for intervals of seconds
      default: reschedule
      enum:
        - reschedule
        - poke
    poke_interval:
      type: number
      description: Seconds from the end of one poke to the next
      default: 60
      min: 0
    timeout:
      type: number
      description: Seconds after which to give up. 604800 is a week, and 0 pokes once
      default: 604800
      min: 0
    soft_fail:
      type: boolean
      description: On running out of time, skip instead of failing
      default: false
    exponential_backoff:
      type: boolean
      description: Double the wait after each poke
      default: false
    max_wait:
      type: number
      description: With back-off, the longest wait between pokes, in seconds
      min: 0
  required:
    - file
value:
  modules:
    - id: begin_wait
      summary: Set the deadline
      value:
        type: script
        path: f/fantail/sensors/begin_wait
        input_transforms:
          mode:
            type: javascript
            expr: flow_input.mode
          poke_interval:
            type: javascript
            expr: flow_input.poke_interval
          timeout:
            type: javascript
            expr: flow_input.timeout
          soft_fail:
            type: javascript
            expr: flow_input.soft_fail
          exponential_backoff:
            type: javascript
            expr: flow_input.exponential_backoff
          max_wait:
            type: javascript
            expr: flow_input.max_wait
      retry:
        constant:
          attempts: 90
          seconds: 10
        retry_if:
          expr: '["OutageError", "ExecutionErr"].includes(result.error?.name)'
    - id: wait
      summary: Wait
      value:
        type: whileloopflow
        modules:
          - id: pokes
            summary: Poke, a hundred times at most
            continue_on_error: true
            value:
              type: whileloopflow
              modules:
                - id: poke
                  summary: Poke
                  value:
                    type: script
                    path: f/team/enough_lines
                    input_transforms:
                      file:
                        type: javascript
                        expr: flow_input.file ?? (() => { throw new Error("file is required") })()
                      at_least:
                        type: javascript
                        expr: flow_input.at_least ?? "1"
                  continue_on_error: true
                  timeout:
                    type: javascript
                    expr: (results.judge_poke ?? results.begin_wait)?.poke_timeout ?? 600
                - id: judge_poke
                  summary: Say what the poke saw and when the next one comes
                  value:
                    type: script
                    path: f/fantail/sensors/judge_poke
                    input_transforms:
                      answer:
                        type: javascript
                        expr: JSON.stringify(previous_result ?? null)
                      by_exit_code:
                        type: static
                        value: true
                      retry_exit_code:
                        type: static
                        value: 75
                  retry:
                    constant:
                      attempts: 90
                      seconds: 10
                    retry_if:
                      expr: '["OutageError", "ExecutionErr"].includes(result.error?.name)'
                  stop_after_if:
                    expr: result.status !== "waiting"
                    skip_if_stopped: false
                  sleep:
                    type: javascript
                    expr: Math.max(0, result.next_poke_at - Date.now()) / 1000
                - id: pause
                  summary: Pause, holding no worker
                  value:
                    type: identity
                  stop_after_if:
                    expr: flow_input.iter.index >= 99
                    skip_if_stopped: false
              skip_failures: false
          - id: go_on
            summary: Go on while there is more to wait for
            value:
              type: identity
            stop_after_if:
              expr: result.at(-1).status !== "waiting" && result.at(-1).error?.name !== "Canceled"
              skip_if_stopped: false
        skip_failures: false
    - id: end_wait
      summary: End as ready, skipped or failed
      value:
        type: script
        path: f/fantail/sensors/end_wait
        input_transforms:
          breakdown:
            type: javascript
            expr: (results.pokes)?.at(-1)?.error?.message
      retry:
        constant:
          attempts: 90
          seconds: 10
        retry_if:
          expr: '["OutageError", "ExecutionErr"].includes(result.error?.name)'
      stop_after_if:
        expr: result.status === "skipped"
        skip_if_stopped: true
