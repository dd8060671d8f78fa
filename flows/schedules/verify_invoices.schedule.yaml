summary: Verify pending invoices, hourly
schedule: 0 5 * * * *
timezone: Asia/Taipei
script_path: f/fantail/verify_invoices
is_flow: true
args: {}
enabled: false
no_flow_overlap: true
