summary: List what needs a person
description: A table of the invoices and carriers that fantail would not decide, each with the reason.
schema:
  order: [reason, limit, offset, campaign]
value:
  modules:
    - id: list
      summary: List the records
      value:
        type: script
        path: f/fantail/review/fetch_for_review
        input_transforms:
          invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
          reason: { type: javascript, expr: flow_input.reason }
          limit: { type: javascript, expr: flow_input.limit }
          offset: { type: javascript, expr: flow_input.offset }
          campaign: { type: javascript, expr: flow_input.campaign }
