summary: Submit up to 1,000 invoices, acknowledged at once
script_path: f/fantail/submit_invoices
is_flow: true
route_path: fantail/submit_invoices_async
http_method: post
authentication_method: windmill
request_type: async
workspaced_route: true
is_static_website: false
wrap_body: false
raw_string: false
