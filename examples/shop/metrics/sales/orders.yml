semantic_models:
  - name: order_facts
    description: One row per order.
    model: ref('orders')
    defaults:
      agg_time_dimension: ordered_at
    entities:
      - {name: order, type: primary, expr: id}
      - {name: customer, type: foreign, expr: customer_id}
    dimensions:
      - {name: ordered_at, type: time, type_params: {time_granularity: day}}
      - {name: status, type: categorical}
      - {name: channel, type: categorical}
    measures:
      - {name: order_total, agg: sum, expr: total}
      - {name: orders_placed, agg: count, expr: id}

  - name: refund_facts
    description: One row per refund.
    model: ref('order_refunds')
    defaults:
      agg_time_dimension: refunded_at
    entities:
      - {name: refund, type: primary, expr: id}
      - {name: order, type: foreign, expr: order_id}
    dimensions:
      - {name: refunded_at, type: time, type_params: {time_granularity: day}}
    measures:
      - {name: refunded_amount, agg: sum, expr: amount}

metrics:
  - name: revenue
    description: Order totals in EUR, without VAT and without cancelled orders.
    type: simple
    type_params:
      measure: order_total
    filter: "{{ Dimension('order__status') }} <> 'cancelled'"

  - name: order_count
    description: Orders that were not cancelled.
    type: simple
    type_params:
      measure: orders_placed
    filter: "{{ Dimension('order__status') }} <> 'cancelled'"

  - name: average_order_value
    description: Revenue per order.
    type: ratio
    type_params:
      numerator: revenue
      denominator: order_count

  - name: refunds
    description: Money paid back, in EUR.
    type: simple
    type_params:
      measure: refunded_amount

  - name: net_revenue
    description: Revenue less refunds.
    type: derived
    type_params:
      expr: revenue - refunds
      metrics:
        - name: revenue
        - name: refunds
