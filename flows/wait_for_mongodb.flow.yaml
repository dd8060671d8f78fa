summary: Wait for MongoDB documents
description: Waits until enough documents match a filter.
schema:
  order: [connection, database, collection, filter, min_count]
  properties:
    connection: { type: object, format: "resource-mongodb,invoice_store" }
    filter: { type: object }
sensor:
  script: f/fantail/sources/poke_mongodb
  input_transforms:
    connection: { type: javascript, expr: JSON.stringify(flow_input.connection) }
    database: { type: javascript, expr: JSON.stringify(flow_input.database) }
    collection: { type: javascript, expr: JSON.stringify(flow_input.collection) }
    filter: { type: javascript, expr: JSON.stringify(flow_input.filter) }
    min_count: { type: javascript, expr: flow_input.min_count }
