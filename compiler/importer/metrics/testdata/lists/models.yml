version: 2
semantic_models:
  - name: orders
    description: |
      One row for each order.
      Cancelled orders are kept.
    model: ref('orders')
    defaults:
      agg_time_dimension: ordered_at
    entities:
      - {name: order, type: primary, expr: order_id}
      - {name: customer, type: foreign, expr: customer_id}
    dimensions:
      - {name: ordered_at, type: time, type_params: {time_granularity: day}}
      - {name: status, type: categorical}
    measures:
      - name: revenue
        description: Before tax.
        agg: sum
        expr: amount
        create_metric: true
      - {name: order_count, agg: sum, expr: 1, create_metric: true}
  - name: customers
    model: source('crm', 'customers')
    entities:
      - {name: customer, type: primary, expr: id}
    dimensions:
      - {name: country, type: categorical, expr: upper(country_code)}
    measures:
      - {name: signups, agg: count, expr: id}
