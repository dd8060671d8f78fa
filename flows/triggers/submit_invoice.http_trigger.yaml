summary: Submit an invoice
script_path: f/fantail/submit_invoice
is_flow: true
route_path: fantail/submit_invoice
http_method: post
authentication_method: windmill
request_type: sync
workspaced_route: true
is_static_website: false
wrap_body: false
raw_string: false
