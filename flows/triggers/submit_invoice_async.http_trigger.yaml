summary: Submit an invoice, acknowledged at once
script_path: f/fantail/submit_invoice
is_flow: true
route_path: fantail/submit_invoice_async
http_method: post
authentication_method: windmill
request_type: async
workspaced_route: true
is_static_website: false
wrap_body: false
raw_string: false
