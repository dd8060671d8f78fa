summary: Wait for Seoul's data
description: Waits until a service of the Seoul Open Data Plaza has rows for a day.
schema:
  order: [service, date, filters]
sensor:
  script: f/fantail/seoul/poke_seoul_api
  input_transforms:
    seoul_open_data: { type: static, value: "$res:f/fantail/seoul_open_data" }
    service: { type: javascript, expr: flow_input.service }
    date: { type: javascript, expr: flow_input.date }
    filters: { type: javascript, expr: flow_input.filters }
