summary: Wait for a file
description: Waits until a file, folder or glob under the file_root folder is there and no longer being written.
schema:
  order: [path, marker, min_count, stable_for, newer_than, ignore]
  properties:
    ignore: { type: array, items: { type: string }, default: ["@usual"] }
sensor:
  script: f/fantail/sensors/poke_file
  input_transforms:
    file_root: { type: static, value: "$res:f/fantail/file_root" }
    path: { type: javascript, expr: JSON.stringify(flow_input.path) }
    marker: { type: javascript, expr: JSON.stringify(flow_input.marker) }
    min_count: { type: javascript, expr: flow_input.min_count }
    stable_for: { type: javascript, expr: flow_input.stable_for }
    newer_than: { type: javascript, expr: flow_input.newer_than }
    ignore: { type: javascript, expr: JSON.stringify(flow_input.ignore) }
