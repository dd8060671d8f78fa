summary: Sync carriers' invoices, nightly
schedule: 0 15 2 * * *
timezone: Asia/Taipei
script_path: f/fantail/sync_carrier_invoices
is_flow: true
args: {}
enabled: false
no_flow_overlap: true
