summary: Wait for yesterday's bike use
schedule: 0 10 1 * * *
timezone: Asia/Seoul
script_path: f/fantail/bike_usage_daily
is_flow: true
args: {}
enabled: false
# Runs overlap, so that a day whose data is late does not cost the next day its run.
no_flow_overlap: false
