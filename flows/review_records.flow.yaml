summary: Approve, reject or requeue records
description: Decides one record, a selection or all that one run decided, and records who did it.
schema:
  order: [action, ids, run_id, only_reason, note, inv_num, inv_date, random_number, dry_run]
value:
  modules:
    - id: decide
      summary: Write the decision
      value:
        type: script
        path: f/fantail/review/decide_by_hand
        input_transforms:
          invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
          action: { type: javascript, expr: flow_input.action }
          ids: { type: javascript, expr: flow_input.ids }
          run_id: { type: javascript, expr: flow_input.run_id }
          only_reason: { type: javascript, expr: flow_input.only_reason }
          note: { type: javascript, expr: flow_input.note }
          inv_num: { type: javascript, expr: flow_input.inv_num }
          inv_date: { type: javascript, expr: flow_input.inv_date }
          random_number: { type: javascript, expr: flow_input.random_number }
          dry_run: { type: javascript, expr: flow_input.dry_run }
          tw_einvoice: { type: static, value: "$res:f/fantail/tw_einvoice" }
