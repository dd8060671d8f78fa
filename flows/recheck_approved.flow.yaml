summary: Recheck approved invoices
description: Run it before prizes go out. It withdraws the approval of invoices that were voided since, and of no others.
schema:
  order: [date_from, date_to, skip_rechecked_within, rechecked_since]
queue:
  fetch:
    summary: Find the approved invoices of the range
    script: f/fantail/invoices/fetch_approved_invoices
    inputs: [date_from, date_to, skip_rechecked_within, rechecked_since]
  batch:
    summary: Ask the ministry and withdraw voided ones
    script: f/fantail/invoices/recheck_invoice_batch
    resources: [tw_einvoice]
