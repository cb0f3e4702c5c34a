semantic_models:
  - name: order_facts
    model: ref('orders')
    defaults:
      agg_time_dimension: ordered_at
    entities:
      - {name: order, type: primary, expr: id}
    dimensions:
      - {name: ordered_at, type: time, type_params: {time_granularity: day}}
    measures:
      - {name: order_total, agg: sum, expr: total}
      - {name: order_rows, agg: count, expr: id}

metrics:
  - name: revenue
    description: The sum of all order totals.
    type: simple
    type_params: {measure: order_total}
  - name: order_count
    description: The number of orders.
    type: simple
    type_params: {measure: order_rows}
