summary: Bind a carrier
description: Stores one mobile barcode with its code encrypted, validates it if that takes no wait, and answers with its id and status.
schema:
  order: [card_no, verification_code, user_id, name, email, phone]
  required: [card_no, verification_code]
  properties:
    card_no: { type: string, description: "The mobile barcode, such as /ABC+123." }
    verification_code: { type: string, password: true, description: "The barcode's verification code (驗證碼)." }
    user_id: { type: string, description: "The shopper's id in your own system." }
    name: { type: string, description: "The shopper's name." }
    email: { type: string, description: "The shopper's email address." }
    phone: { type: string, description: "The shopper's phone number." }
value:
  preprocessor_module:
    id: preprocessor
    summary: Answer a webhook's request
    value: { type: script, path: f/fantail/webhooks/store_carrier, input_transforms: {} }
  modules:
    - id: store_and_validate
      summary: Store the carrier and validate it
      # The preprocessor has replaced the request with its answer, which is then the flow's result.
      skip_if: { expr: Array.isArray(flow_input.ignored) }
      value: &store
        type: script
        path: f/fantail/webhooks/store_carrier
        input_transforms:
          invoice_store: { type: static, value: "$res:f/fantail/invoice_store" }
          tw_einvoice: { type: static, value: "$res:f/fantail/tw_einvoice" }
          # As text, or Windmill would replace a "$var:…" that a caller typed with the secret that it names.
          submission: { type: javascript, expr: JSON.stringify(flow_input) }
          # The one reference that is followed: the variable in which Windmill's form keeps a typed password.
          verification_code:
            type: javascript
            expr: '/^\$var:u\/[^/]+\/secret_arg\/\w+$/.test(flow_input.verification_code) ? flow_input.verification_code : null'
  failure_module:
    id: failure
    summary: Take a request that the preprocessor could not
    skip_if: { expr: "!flow_input.event" }
    value: *store
