summary: Submit up to 1,000 invoices
description: Stores them in one job, asks the ministry nothing, and answers with the id and status of each.
schema:
  order: [invoices, campaign]
  required: [invoices]
  properties:
    invoices:
      type: array
      items: { type: object }
      description: "Submissions, each with the fields of submit_invoice."
    campaign: { type: string, description: "The saved campaign of those that name none." }
value:
  preprocessor_module:
    id: preprocessor
    summary: Answer a webhook's request
    value: { type: script, path: f/fantail/webhooks/store_invoices, input_transforms: {} }
  modules:
    - id: store
      summary: Store the invoices
      # The preprocessor has replaced the request with its answer, which is then the flow's result.
      skip_if: { expr: Array.isArray(flow_input.ignored) }
      value: &store
        type: script
        path: f/fantail/webhooks/store_invoices
        input_transforms:
          invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
          # As text, or Windmill would replace a "$var:…" that a caller typed with the secret that it names.
          submission: { type: javascript, expr: JSON.stringify(flow_input) }
  failure_module:
    id: failure
    summary: Take a request that the preprocessor could not
    skip_if: { expr: "!flow_input.event" }
    value: *store
