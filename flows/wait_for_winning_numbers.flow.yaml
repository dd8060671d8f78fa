summary: Wait for a term's winning numbers
description: Waits until the Ministry of Finance has published them, and hands them on.
schema:
  order: [term]
sensor:
  script: f/fantail/prizes/poke_winning_numbers
  input_transforms:
    invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
    tw_einvoice: { type: static, value: "$res:f/fantail/tw_einvoice" }
    term: { type: javascript, expr: flow_input.term }
