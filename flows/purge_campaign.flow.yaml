summary: Purge a campaign
description: Ends a campaign and erases its people for good, apart from its winners. Its counts and draws stay.
schema:
  order: [campaign, winners, dry_run]
value:
  modules:
    - id: erase
      summary: Erase its people
      value:
        type: script
        path: f/fantail/campaigns/erase_campaign_people
        input_transforms:
          invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
          campaign: { type: javascript, expr: flow_input.campaign }
          winners: { type: javascript, expr: flow_input.winners }
          dry_run: { type: javascript, expr: flow_input.dry_run }
