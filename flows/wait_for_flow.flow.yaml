summary: Wait for another flow
description: Waits until a flow's run for the same date has succeeded.
schema:
  order: [flow, wait_for_rerun]
sensor:
  script: f/fantail/sources/poke_flow
  input_transforms:
    flow: { type: javascript, expr: JSON.stringify(flow_input.flow) }
    wait_for_rerun: { type: javascript, expr: flow_input.wait_for_rerun }
