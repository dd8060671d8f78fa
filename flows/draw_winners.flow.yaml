summary: Draw a round's winners
description: Draws a closed round from its public seed, in a way that anyone can replay. Run it again to see whether the winners still stand.
schema:
  order: [campaign, round, seed]
value:
  modules:
    - id: pick
      summary: Pick the winners
      value:
        type: script
        path: f/fantail/campaigns/pick_winners
        input_transforms:
          invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
          file_root: { type: static, value: "$res:f/fantail/file_root" }
          campaign: { type: javascript, expr: flow_input.campaign }
          round: { type: javascript, expr: flow_input.round }
          seed: { type: javascript, expr: flow_input.seed }
