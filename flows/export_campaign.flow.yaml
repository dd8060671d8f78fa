summary: Export a campaign
description: Writes a campaign's invoices to an xlsx or CSV file, with contact details masked unless you ask for them.
schema:
  order: [campaign, path, status, unmasked, overwrite]
value:
  modules:
    - id: write
      summary: Write the file
      value:
        type: script
        path: f/fantail/campaigns/write_export
        input_transforms:
          invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
          file_root: { type: static, value: "$res:f/fantail/file_root" }
          campaign: { type: javascript, expr: flow_input.campaign }
          path: { type: javascript, expr: flow_input.path }
          status: { type: javascript, expr: flow_input.status }
          unmasked: { type: javascript, expr: flow_input.unmasked }
          overwrite: { type: javascript, expr: flow_input.overwrite }
