summary: Check prizes
description: Waits for a term's winning numbers, holding no worker, then marks each approved invoice's prize and amount.
schema:
  order: [term, dry_run, poke_interval, timeout, soft_fail]
  properties:
    poke_interval: { type: number, default: 1800, description: Seconds from the end of one poke to the next. }
    timeout: { type: number, default: 2592000, description: "Seconds to wait in all. The draw is 25 days after a term ends." }
value:
  modules:
    - id: wait_for_draw
      summary: Wait for the winning numbers
      value:
        type: flow
        path: f/fantail/wait_for_winning_numbers
        input_transforms:
          term: { type: javascript, expr: flow_input.term }
          poke_interval: { type: javascript, expr: 'String(flow_input.poke_interval ?? "") || 1800' }
          timeout: { type: javascript, expr: 'String(flow_input.timeout ?? "") || 2592000' }
          soft_fail: { type: javascript, expr: flow_input.soft_fail }
      stop_after_if: { expr: result.status === "skipped", skip_if_stopped: true }

    - id: mark
      summary: Mark each invoice's prize
      value:
        type: script
        path: f/fantail/prizes/mark_prizes
        input_transforms:
          invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
          draw: { type: javascript, expr: results.wait_for_draw.value }
          dry_run: { type: javascript, expr: flow_input.dry_run }
      retry:
        constant: { attempts: 2, seconds: 5 }
        retry_if: { expr: '!["InputError", "SetupError"].includes(result.error.name)' }
