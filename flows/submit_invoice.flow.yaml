summary: Submit an invoice
description: Stores one invoice, typed or scanned, checks it if that takes no wait, and answers with its id and status.
schema:
  order: [inv_num, inv_date, random_number, qr, name, email, phone, user_id, campaign]
  properties:
    inv_num: { type: string, description: "The invoice number, such as AB-12345678." }
    inv_date: { type: string, description: "The invoice date, such as 2023-07-05 or 112/07/05." }
    random_number: { type: string, description: "The four characters of the random number (隨機碼)." }
    qr: { type: string, description: "In place of the three above: the text of the receipt's left QR code." }
    name: { type: string, description: "The shopper's name." }
    email: { type: string, description: "The shopper's email address." }
    phone: { type: string, description: "The shopper's phone number." }
    user_id: { type: string, description: "The shopper's id in your own system." }
    campaign: { type: string, description: "The name of a saved campaign." }
value:
  preprocessor_module:
    id: preprocessor
    summary: Answer a webhook's request
    value: { type: script, path: f/fantail/webhooks/store_invoice, input_transforms: {} }
  modules:
    - id: store_and_check
      summary: Store the invoice and check it
      # The preprocessor has replaced the request with its answer, which is then the flow's result.
      skip_if: { expr: Array.isArray(flow_input.ignored) }
      value: &store
        type: script
        path: f/fantail/webhooks/store_invoice
        input_transforms:
          invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
          tw_einvoice: { type: static, value: "$res:f/fantail/tw_einvoice" }
          # As text, or Windmill would replace a "$var:…" that a caller typed with the secret that it names.
          submission: { type: javascript, expr: JSON.stringify(flow_input) }
  failure_module:
    id: failure
    summary: Take a request that the preprocessor could not
    skip_if: { expr: "!flow_input.event" }
    value: *store
