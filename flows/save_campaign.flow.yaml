summary: Save a campaign's rules
description: Makes a campaign, or replaces all its rules, and judges its records again with no call. A dry run previews it.
schema:
  order:
    - name
    - purchase_from
    - purchase_to
    - register_until
    - sellers
    - items
    - exclude_items
    - min_amount
    - min_quantity
    - amount_per_entry
    - max_entries_per_invoice
    - max_entries_per_person
    - max_invoices_per_person_per_day
    - carriers
    - dry_run
value:
  modules:
    - id: save
      summary: Store the rules and judge again
      value:
        type: script
        path: f/fantail/campaigns/store_campaign
        input_transforms:
          invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
          name: { type: javascript, expr: flow_input.name }
          purchase_from: { type: javascript, expr: flow_input.purchase_from }
          purchase_to: { type: javascript, expr: flow_input.purchase_to }
          register_until: { type: javascript, expr: flow_input.register_until }
          sellers: { type: javascript, expr: flow_input.sellers }
          items: { type: javascript, expr: flow_input.items }
          exclude_items: { type: javascript, expr: flow_input.exclude_items }
          min_amount: { type: javascript, expr: flow_input.min_amount }
          min_quantity: { type: javascript, expr: flow_input.min_quantity }
          amount_per_entry: { type: javascript, expr: flow_input.amount_per_entry }
          max_entries_per_invoice: { type: javascript, expr: flow_input.max_entries_per_invoice }
          max_entries_per_person: { type: javascript, expr: flow_input.max_entries_per_person }
          max_invoices_per_person_per_day: { type: javascript, expr: flow_input.max_invoices_per_person_per_day }
          carriers: { type: javascript, expr: flow_input.carriers }
          dry_run: { type: javascript, expr: flow_input.dry_run }
