summary: Import invoices from a spreadsheet
description: Stores each row of a CSV or xlsx file once, for verify_invoices to check. It can be run again at any time.
schema:
  order: [path, campaign, columns, encoding, dry_run]
value:
  modules:
    - id: import
      summary: Import the file
      value:
        type: script
        path: f/fantail/intake/import_file
        input_transforms:
          invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
          file_root: { type: static, value: "$res:f/fantail/file_root" }
          path: { type: javascript, expr: flow_input.path }
          campaign: { type: javascript, expr: flow_input.campaign }
          columns: { type: javascript, expr: flow_input.columns }
          encoding: { type: javascript, expr: flow_input.encoding }
          dry_run: { type: javascript, expr: flow_input.dry_run }
