summary: Validate pending carriers
description: Asks the Ministry of Finance about every pending mobile barcode that is due, and writes its verdict.
schema:
  order: [dry_run, limit, batch_size, parallelism, concurrency, request_timeout]
value:
  modules:
    - id: fetch
      summary: Find the carriers that are due
      value:
        type: script
        path: f/fantail/carriers/fetch_pending_carriers
        input_transforms:
          invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
          dry_run: { type: javascript, expr: flow_input.dry_run }
          limit: { type: javascript, expr: flow_input.limit }
          batch_size: { type: javascript, expr: flow_input.batch_size }
          parallelism: { type: javascript, expr: flow_input.parallelism }
          concurrency: { type: javascript, expr: flow_input.concurrency }
      retry: &on_a_passing_fault
        constant: { attempts: 2, seconds: 5 }
        retry_if: { expr: '!["InputError", "SetupError", "OutageError"].includes(result.error.name)' }

    - id: batches
      summary: Validate them, batch by batch
      value:
        type: forloopflow
        iterator: { type: javascript, expr: results.fetch.batches }
        parallel: true
        parallelism: { type: javascript, expr: results.fetch.parallelism }
        # The report step fails the run with a failed batch's cause.
        skip_failures: true
        modules:
          - id: batch
            summary: Ask the ministry and write verdicts
            value:
              type: script
              path: f/fantail/carriers/validate_carrier_batch
              input_transforms:
                invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
                tw_einvoice: { type: static, value: "$res:f/fantail/tw_einvoice" }
                ids: { type: javascript, expr: flow_input.iter.value }
                run: { type: javascript, expr: results.fetch.run }
                dry_run: { type: javascript, expr: results.fetch.dry_run }
                concurrency: { type: javascript, expr: results.fetch.concurrency }
                request_timeout: { type: javascript, expr: flow_input.request_timeout }
            retry: *on_a_passing_fault

    - id: report
      summary: Report
      value:
        type: script
        path: f/fantail/queue/summarize_run
        input_transforms:
          invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
          fetched: { type: javascript, expr: "({ ...results.fetch, batches: null })" }
          batches: { type: javascript, expr: results.batches }
      retry: *on_a_passing_fault
