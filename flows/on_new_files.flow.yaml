summary: Start a flow for each new file
description: Put it on a schedule. It starts a flow once for each file or S3 object that is new or changed, and ready.
schema:
  order: [path, flow, args, connection, include_existing, marker, stable_for, ignore]
  properties:
    args: { type: object }
    connection: { type: object, format: resource-s3 }
    ignore: { type: array, items: { type: string }, default: ["@usual"] }
value:
  modules:
    - id: poll
      summary: Look, and start the runs that are due
      value:
        type: script
        path: f/fantail/sensors/poll_new_files
        input_transforms:
          path: { type: javascript, expr: JSON.stringify(flow_input.path) }
          flow: { type: javascript, expr: JSON.stringify(flow_input.flow) }
          args: { type: javascript, expr: JSON.stringify(flow_input.args) }
          connection: { type: javascript, expr: JSON.stringify(flow_input.connection) }
          include_existing: { type: javascript, expr: flow_input.include_existing }
          marker: { type: javascript, expr: JSON.stringify(flow_input.marker) }
          stable_for: { type: javascript, expr: flow_input.stable_for }
          ignore: { type: javascript, expr: JSON.stringify(flow_input.ignore) }
