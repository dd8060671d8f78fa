summary: Send callbacks, every minute
schedule: 30 * * * * *
timezone: Asia/Taipei
script_path: f/fantail/send_callbacks
is_flow: true
args: {}
enabled: false
no_flow_overlap: true
