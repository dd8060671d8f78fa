summary: Wait for a SQL query
description: Waits until the first cell of a query on PostgreSQL or MySQL is not 0, empty, false or null.
schema:
  order: [connection, query]
  properties:
    connection: { type: object, format: "resource-postgresql,mysql" }
sensor:
  script: f/fantail/sources/poke_sql
  input_transforms:
    connection: { type: javascript, expr: JSON.stringify(flow_input.connection) }
    query: { type: javascript, expr: JSON.stringify(flow_input.query) }
