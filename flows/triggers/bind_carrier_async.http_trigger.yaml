summary: Bind a carrier, acknowledged at once
script_path: f/fantail/bind_carrier
is_flow: true
route_path: fantail/bind_carrier_async
http_method: post
authentication_method: windmill
request_type: async
workspaced_route: true
is_static_website: false
wrap_body: false
raw_string: false
