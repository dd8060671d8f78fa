summary: Get a record's status
script_path: f/fantail/record_status
is_flow: true
route_path: fantail/record_status
http_method: post
authentication_method: windmill
request_type: sync
workspaced_route: true
is_static_website: false
wrap_body: false
raw_string: false
