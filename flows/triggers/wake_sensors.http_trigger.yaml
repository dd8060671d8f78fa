summary: Wake the sensors that wait for something
script_path: f/fantail/sensors/wake_sensors
is_flow: false
route_path: fantail/wake
http_method: post
authentication_method: windmill
request_type: sync
workspaced_route: true
is_static_website: false
wrap_body: false
raw_string: false
