summary: Close a round's entries
description: Freezes a round's tickets in a list to publish, with the prizes and the source of the seed. It cannot be undone.
schema:
  order: [campaign, round, prizes, alternates, seed_source, registered_from, registered_to, repeat_winners, leave_undecided, dry_run]
value:
  modules:
    - id: freeze
      summary: Freeze the tickets
      value:
        type: script
        path: f/fantail/campaigns/freeze_tickets
        input_transforms:
          invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
          file_root: { type: static, value: "$res:f/fantail/file_root" }
          campaign: { type: javascript, expr: flow_input.campaign }
          round: { type: javascript, expr: flow_input.round }
          prizes: { type: javascript, expr: flow_input.prizes }
          alternates: { type: javascript, expr: flow_input.alternates }
          seed_source: { type: javascript, expr: flow_input.seed_source }
          registered_from: { type: javascript, expr: flow_input.registered_from }
          registered_to: { type: javascript, expr: flow_input.registered_to }
          repeat_winners: { type: javascript, expr: flow_input.repeat_winners }
          leave_undecided: { type: javascript, expr: flow_input.leave_undecided }
          dry_run: { type: javascript, expr: flow_input.dry_run }
