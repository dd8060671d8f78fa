summary: Verify pending invoices
description: Asks the Ministry of Finance about every pending invoice that is due, and writes its verdict.
queue:
  fetch:
    summary: Find the invoices that are due
    script: f/fantail/invoices/fetch_pending_invoices
  batch:
    summary: Ask the ministry and write verdicts
    script: f/fantail/invoices/check_invoice_batch
    resources: [tw_einvoice]
    inputs: [not_issued_grace_days]
