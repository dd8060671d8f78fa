summary: Wait for Seoul's data
description: Waits until a service of the Seoul Open Data Plaza has rows for a day, an hour or a month.
schema:
  order: [service, date, filters]
  properties:
    date:
      description: The day, hour or month of the data. Empty means the one before the run's in Seoul
    offset:
      description: Moves the date. Without a date, empty means -1d, or -1h or -1mo for such a service
    timezone:
      description: Has no effect, since Seoul's data is always by Seoul's clock
sensor:
  script: f/fantail/seoul/poke_seoul_api
  input_transforms:
    seoul_open_data: { type: static, value: "$res:f/fantail/seoul_open_data" }
    service: { type: javascript, expr: JSON.stringify(flow_input.service) }
    date: { type: javascript, expr: flow_input.date }
    filters: { type: javascript, expr: JSON.stringify(flow_input.filters) }
