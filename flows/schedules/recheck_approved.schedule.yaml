summary: Recheck approved invoices for voids, nightly
schedule: 0 15 4 * * *
timezone: Asia/Taipei
script_path: f/fantail/recheck_approved
is_flow: true
args: { skip_rechecked_within: 604800 }
enabled: false
no_flow_overlap: true
