models:
  - name: plain
    columns: [{name: id}]
  - name: switched_off
    semantic_model: {enabled: false}
    metrics: [{name: unseen, type: simple, agg: sum}]
  - name: fct_visits
    description: One row for each visit.
    semantic_model: {enabled: true, name: visits}
    agg_time_dimension: visited_at
    columns:
      - {name: visitor_id, entity: {type: foreign, name: visitor}}
      - {name: visited_at, dimension: time, granularity: hour}
      - {name: address}
    derived_semantics:
      dimensions:
        - {name: is_long, type: categorical, expr: seconds > 60}
    metrics:
      - {name: visits, type: simple, agg: count, expr: visitor_id}
      - {name: purchases, type: simple, agg: sum, hidden: true}
      - {name: visits_ever, type: cumulative, input_metric: visits}
metrics:
  - {name: lost, type: derived, expr: visits - purchases, input_metrics: [visits, {name: purchases}]}
  - name: buying
    type: conversion
    entity: visitor
    base_metric: visits
    conversion_metric: {name: purchases}
    constant_properties: [{base_property: is_long, conversion_property: is_long}]
