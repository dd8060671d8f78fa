summary: Sync carriers' invoices
description: Copies the invoices of every bound carrier, with their items, from where the last sync stopped.
schema:
  order: [overlap_days, dry_run, limit, batch_size, parallelism, concurrency, request_timeout]
value:
  modules:
    - id: fetch
      summary: Find the bound carriers
      value:
        type: script
        path: f/fantail/carriers/fetch_bound_carriers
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
      summary: Sync them, batch by batch
      value:
        type: forloopflow
        iterator: { type: javascript, expr: results.fetch.batches }
        parallel: true
        parallelism: { type: javascript, expr: results.fetch.parallelism }
        # The report step fails the run with a failed batch's cause.
        skip_failures: true
        modules:
          - id: batch
            summary: Fetch and store their invoices
            value:
              type: script
              path: f/fantail/carriers/sync_carrier_batch
              input_transforms:
                invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
                tw_einvoice: { type: static, value: "$res:f/fantail/tw_einvoice" }
                ids: { type: javascript, expr: flow_input.iter.value }
                run: { type: javascript, expr: results.fetch.run }
                dry_run: { type: javascript, expr: results.fetch.dry_run }
                concurrency: { type: javascript, expr: results.fetch.concurrency }
                request_timeout: { type: javascript, expr: flow_input.request_timeout }
                overlap_days: { type: javascript, expr: flow_input.overlap_days }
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
