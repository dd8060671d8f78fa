summary: Validate pending carriers
description: Asks the Ministry of Finance about every pending mobile barcode that is due, and writes its verdict.
queue:
  fetch:
    summary: Find the carriers that are due
    script: f/fantail/carriers/fetch_pending_carriers
  batch:
    summary: Ask the ministry and write verdicts
    script: f/fantail/carriers/validate_carrier_batch
    resources: [tw_einvoice]
