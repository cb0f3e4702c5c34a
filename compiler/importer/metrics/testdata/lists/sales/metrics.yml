metrics:
  - name: revenue
    label: Revenue
    type: simple
    type_params:
      measure: revenue
  - name: french_revenue
    description: Revenue from France.
    type: simple
    type_params:
      measure: revenue
    filter: |
      {{ Dimension('customer__country') }} = 'FR'
      AND {{ Dimension('order__status') }} <> 'cancelled'
  - name: order_value
    type: ratio
    type_params:
      numerator: revenue
      denominator: order_count
    config:
      meta:
        subject_tree: finance/kpis
  - name: order_value_growth
    type: derived
    type_params:
      expr: order_value - earlier
      metrics:
        - order_value
        - {name: order_value, alias: earlier, offset_window: 1 month}
  - name: revenue_to_date
    type: cumulative
    type_params:
      measure: revenue
      cumulative_type_params: {grain_to_date: month, period_agg: last}
  - name: activation
    type: conversion
    type_params:
      conversion_type_params:
        entity: customer
        base_measure: signups
        conversion_measure: order_count
        window: 7 days
  - name: loyal_signups
    type: simple
    type_params: {measure: signups}
    filter:
      - "{{ Metric('order_count', group_by=['customer']) }} > 2"
  - name: retired
    config: {enabled: false}
