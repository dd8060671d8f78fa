# Every queue's run: fetch, batches, report. A flow with a `queue:` key is this one, with its own scripts as the steps.
schema:
  order: [dry_run, limit, batch_size, parallelism, concurrency, request_timeout]
value:
  modules:
    - id: fetch
      value:
        type: script
        path: the queue's fetch script
        input_transforms:
          invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
          dry_run: { type: javascript, expr: flow_input.dry_run }
          limit: { type: javascript, expr: flow_input.limit }
          batch_size: { type: javascript, expr: flow_input.batch_size }
          parallelism: { type: javascript, expr: flow_input.parallelism }
          concurrency: { type: javascript, expr: flow_input.concurrency }
      retry: &on_a_transient_error
        constant: { attempts: 2, seconds: 5 }
        retry_if: { expr: '!["InputError", "SetupError", "OutageError"].includes(result.error.name)' }

    # For a loop, Windmill's progress bar counts only whole rounds. For a branch it shows what the jobs report.
    - id: work
      summary: Work through them
      value:
        type: branchone
        branches: []
        default:
          - id: batches
            summary: Batch by batch
            value:
              type: forloopflow
              iterator: { type: javascript, expr: results.fetch.batches }
              parallel: true
              parallelism: { type: javascript, expr: results.fetch.parallelism }
              # The report step fails the run with a failed batch's cause.
              skip_failures: true
              modules:
                - id: batch
                  value:
                    type: script
                    path: the queue's batch script
                    input_transforms:
                      invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
                      ids: { type: javascript, expr: flow_input.iter.value }
                      run:
                        type: javascript
                        expr: |-
                          ({
                            ...results.fetch.run,
                            round: Math.floor(flow_input.iter.index / results.fetch.parallelism),
                            rounds: Math.ceil(results.fetch.batches.length / results.fetch.parallelism),
                          })
                      dry_run: { type: javascript, expr: results.fetch.dry_run }
                      concurrency: { type: javascript, expr: results.fetch.concurrency }
                      request_timeout: { type: javascript, expr: flow_input.request_timeout }
                  retry: *on_a_transient_error

    - id: report
      summary: Report
      value:
        type: script
        path: f/fantail/queue/summarize_run
        input_transforms:
          invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
          fetched: { type: javascript, expr: "({ ...results.fetch, batches: null })" }
          batches: { type: javascript, expr: results.work }
      retry: *on_a_transient_error

  # Open-source Windmill never runs a schedule's own failure handler.
  failure_module:
    id: failure
    summary: Tell someone
    value:
      type: script
      path: f/fantail/queue/alert_failed_run
      input_transforms:
        # As text, or Windmill would take a "$var:..." in the error for a reference to a secret.
        failure: { type: javascript, expr: JSON.stringify(previous_result ?? null) }
