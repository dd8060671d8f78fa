summary: Erase a person
description: Removes a person's details, carriers and synced purchases. Their approved invoices stay used.
schema:
  order: [user_id, phone, email, dry_run]
value:
  preprocessor_module:
    id: preprocessor
    summary: Encrypt a webhook's request
    value: { type: script, path: f/fantail/people/seal_request, input_transforms: {} }
  modules:
    - id: erase
      summary: Erase their records
      value:
        type: script
        path: f/fantail/people/erase_records
        input_transforms:
          invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
          user_id: { type: javascript, expr: flow_input.user_id }
          phone: { type: javascript, expr: flow_input.phone }
          email: { type: javascript, expr: flow_input.email }
          dry_run: { type: javascript, expr: flow_input.dry_run }
          sealed: { type: javascript, expr: flow_input.sealed }
