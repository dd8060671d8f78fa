summary: Validate pending carriers, hourly
schedule: 0 35 * * * *
timezone: Asia/Taipei
script_path: f/fantail/validate_carriers
is_flow: true
args: {}
enabled: false
no_flow_overlap: true
