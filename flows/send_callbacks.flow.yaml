summary: Send callbacks
description: Tells your own server of every change of a record's status. What it does not take is posted again later.
schema:
  order: [dry_run, limit, concurrency, request_timeout]
value:
  modules:
    - id: post
      summary: Post the events that are due
      value:
        type: script
        path: f/fantail/callbacks/post_callbacks
        input_transforms:
          invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
          dry_run: { type: javascript, expr: flow_input.dry_run }
          limit: { type: javascript, expr: flow_input.limit }
          concurrency: { type: javascript, expr: flow_input.concurrency }
          request_timeout: { type: javascript, expr: flow_input.request_timeout }
      retry:
        constant: { attempts: 2, seconds: 5 }
        retry_if: { expr: '!["InputError", "SetupError", "OutageError"].includes(result.error.name)' }

  failure_module:
    id: failure
    summary: Tell someone
    value:
      type: script
      path: f/fantail/queue/alert_failed_run
      input_transforms:
        failure: { type: javascript, expr: JSON.stringify(previous_result ?? null) }
