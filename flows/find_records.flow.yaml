summary: Find a shopper's records
description: Shows the records of a phone, email, member id or invoice number, each with its reason and history.
schema:
  order: [inv_num, user_id, phone, email, status, reason, campaign, limit]
value:
  preprocessor_module:
    id: preprocessor
    summary: Encrypt a webhook's request
    value: { type: script, path: f/fantail/people/seal_request, input_transforms: {} }
  modules:
    - id: find
      summary: Find the records
      value:
        type: script
        path: f/fantail/people/look_up_records
        input_transforms:
          invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
          inv_num: { type: javascript, expr: flow_input.inv_num }
          user_id: { type: javascript, expr: flow_input.user_id }
          phone: { type: javascript, expr: flow_input.phone }
          email: { type: javascript, expr: flow_input.email }
          status: { type: javascript, expr: flow_input.status }
          reason: { type: javascript, expr: flow_input.reason }
          campaign: { type: javascript, expr: flow_input.campaign }
          limit: { type: javascript, expr: flow_input.limit }
          sealed: { type: javascript, expr: flow_input.sealed }
