summary: Wipe personal data from the run history, hourly
schedule: 0 50 * * * *
timezone: Asia/Taipei
script_path: f/fantail/webhooks/wipe_carrier_requests
is_flow: false
args: {}
enabled: false
