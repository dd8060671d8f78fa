summary: Wait for a web service
description: Waits until a GET request gets a 2xx reply that meets the conditions.
schema:
  order: [connection, path, contains, json_path, equals]
  properties:
    connection: { type: object, format: resource-http_endpoint }
sensor:
  script: f/fantail/sources/poke_http
  input_transforms:
    connection: { type: javascript, expr: JSON.stringify(flow_input.connection) }
    path: { type: javascript, expr: JSON.stringify(flow_input.path) }
    contains: { type: javascript, expr: JSON.stringify(flow_input.contains) }
    json_path: { type: javascript, expr: JSON.stringify(flow_input.json_path) }
    equals: { type: javascript, expr: JSON.stringify(flow_input.equals) }
