summary: Bind a carrier
script_path: f/fantail/bind_carrier
is_flow: true
route_path: fantail/bind_carrier
http_method: post
authentication_method: windmill
request_type: sync
workspaced_route: true
is_static_website: false
wrap_body: false
raw_string: false
