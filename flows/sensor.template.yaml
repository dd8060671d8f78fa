# The waiting loop of every sensor. A flow with a `sensor:` key is this one, with its own script as the poke step.
# The steps keep the wait in the flow's state, since `results` reads as null whenever Windmill's API fails.
schema:
  order: [date, timezone, offset, mode, poke_interval, timeout, soft_fail, exponential_backoff, max_wait, late_after]
value:
  modules:
    - id: begin_wait
      summary: Set the deadline
      value:
        type: script
        path: f/fantail/sensors/begin_wait
        input_transforms:
          mode: { type: javascript, expr: flow_input.mode }
          poke_interval: { type: javascript, expr: flow_input.poke_interval }
          timeout: { type: javascript, expr: flow_input.timeout }
          soft_fail: { type: javascript, expr: flow_input.soft_fail }
          exponential_backoff: { type: javascript, expr: flow_input.exponential_backoff }
          max_wait: { type: javascript, expr: flow_input.max_wait }
          late_after: { type: javascript, expr: flow_input.late_after }
          date: { type: javascript, expr: flow_input.date }
          timezone: { type: javascript, expr: flow_input.timezone }
          offset: { type: javascript, expr: flow_input.offset }
      retry: &while_windmill_is_away
        constant: { attempts: 90, seconds: 10 }
        retry_if: { expr: '["OutageError", "ExecutionErr"].includes(result.error?.name)' }

    # Each round rewrites a list of its loop's rounds, so a long wait is two short loops.
    - id: wait
      summary: Wait
      value:
        type: whileloopflow
        modules:
          - id: pokes
            summary: Poke, a hundred times at most
            # A wake cancels the round that is pausing, which ends this loop and not the wait.
            continue_on_error: true
            value:
              type: whileloopflow
              modules:
                - id: poke
                  summary: Poke
                  value: { type: script, path: the sensor's script }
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
                      # As text, or Windmill would take a "$var:..." in the poke's data for a reference to a secret.
                      answer: { type: javascript, expr: JSON.stringify(previous_result ?? null) }
                  retry: *while_windmill_is_away
                  stop_after_if: { expr: result.status !== "waiting" || Boolean(result.deferred) }
                  # Windmill adds the sleep to this worker's clock, so counting from that clock cancels its error.
                  sleep:
                    type: javascript
                    expr: Math.max(0, result.next_poke_at - Date.now()) / 1000

                - id: pause
                  summary: Pause, holding no worker
                  value: { type: identity }
                  stop_after_if: { expr: flow_input.iter.index >= 99 }

          - id: go_on
            summary: Go on while there is more to wait for
            value: { type: identity }
            stop_after_if:
              expr: result.at(-1).status !== "waiting" && result.at(-1).error?.name !== "Canceled"

          # A loop of one round or none. The poller finds the sensor by that round's arguments.
          - id: deferred
            summary: In deferred mode, leave the looking to the poller
            value:
              type: forloopflow
              iterator: { type: javascript, expr: "previous_result.slice(-1).filter((pause) => pause.deferred)" }
              modules:
                - id: defer
                  summary: Wait until the poller, a wake or the deadline resumes it
                  value: { type: script, path: f/fantail/sensors/defer_wait }
                  retry: *while_windmill_is_away
                  suspend: { required_events: 1, timeout: 21600, continue_on_disapprove_timeout: true }

                - id: resumed
                  summary: Resumed
                  value: { type: identity }

    - id: end_wait
      summary: End as ready, skipped or failed
      value:
        type: script
        path: f/fantail/sensors/end_wait
        input_transforms:
          breakdown: { type: javascript, expr: "(results.pokes)?.at(-1)?.error?.message" }
      retry: *while_windmill_is_away
      stop_after_if: { expr: result.status === "skipped", skip_if_stopped: true }
