summary: Report on a campaign
description: A page of a campaign's days, reasons, shops and backlog. It names no person, so it can be sent on.
schema:
  order: [campaign, path, overwrite]
value:
  modules:
    - id: report
      summary: Count and draw
      value:
        type: script
        path: f/fantail/campaigns/write_report
        input_transforms:
          invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
          tw_einvoice: { type: static, value: "$res:f/fantail/tw_einvoice" }
          campaign: { type: javascript, expr: flow_input.campaign }
          path: { type: javascript, expr: flow_input.path }
          overwrite: { type: javascript, expr: flow_input.overwrite }
          # A reference to a missing resource would fail the job, and only a saved page needs this one.
          file_root: { type: javascript, expr: 'flow_input.path ? "$res:f/fantail/file_root" : null' }
