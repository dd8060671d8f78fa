summary: Get a record's status
description: Answers with the status and reason of one invoice or carrier, and nothing that its owner typed.
schema:
  order: [id]
  required: [id]
  properties:
    id: { type: string, description: "The id that submit_invoice or bind_carrier answered with." }
value:
  modules:
    - id: read
      summary: Read the status
      value:
        type: script
        path: f/fantail/webhooks/read_status
        input_transforms:
          invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
          request: { type: javascript, expr: JSON.stringify(flow_input) }
