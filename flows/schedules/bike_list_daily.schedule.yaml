summary: Wait for today's station list and count it
schedule: 0 0 6 * * *
timezone: Asia/Seoul
script_path: f/fantail/bike_list_daily
is_flow: true
args: {}
enabled: false
no_flow_overlap: false
