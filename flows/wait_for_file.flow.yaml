summary: Wait for a file
description: Waits until a file, folder or glob under the file_root folder is there and no longer being written.
schema:
  order: [path, stable_for, date]
sensor:
  script: f/fantail/sensors/poke_file
  input_transforms:
    file_root: { type: static, value: "$res:f/fantail/file_root" }
    path: { type: javascript, expr: flow_input.path }
    stable_for: { type: javascript, expr: flow_input.stable_for }
    date: { type: javascript, expr: flow_input.date }
