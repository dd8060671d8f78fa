summary: Wait for objects in S3
description: Waits until a key, folder or glob in a bucket is there and complete.
schema:
  order: [connection, path, marker, min_count, stable_for, newer_than, ignore]
  properties:
    connection: { type: object, format: resource-s3 }
    ignore: { type: array, items: { type: string }, default: ["@usual"] }
sensor:
  script: f/fantail/sensors/poke_s3
  input_transforms:
    connection: { type: javascript, expr: JSON.stringify(flow_input.connection) }
    path: { type: javascript, expr: JSON.stringify(flow_input.path) }
    marker: { type: javascript, expr: JSON.stringify(flow_input.marker) }
    min_count: { type: javascript, expr: flow_input.min_count }
    stable_for: { type: javascript, expr: flow_input.stable_for }
    newer_than: { type: javascript, expr: flow_input.newer_than }
    ignore: { type: javascript, expr: JSON.stringify(flow_input.ignore) }
