summary: Sync carriers' invoices
description: Copies the invoices of every bound carrier, with their items, from where the last sync stopped.
schema:
  order: [overlap_days]
queue:
  fetch:
    summary: Find the bound carriers
    script: f/fantail/carriers/fetch_bound_carriers
  batch:
    summary: Fetch and store their invoices
    script: f/fantail/carriers/sync_carrier_batch
    resources: [tw_einvoice]
    inputs: [overlap_days]
