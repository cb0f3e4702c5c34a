---
semantic_model:
  name: stock
  node_relation: {database: erp, schema_name: store, alias: stock_levels}
  defaults: {agg_time_dimension: day}
  primary_entity: count
  dimensions:
    - {name: day, type: time, expr: counted_on, type_params: {time_granularity: day}}
  measures:
    - name: on_hand
      agg: sum
      non_additive_dimension: {name: day, window_choice: max, window_groupings: [item]}
    - name: usual_age
      agg: percentile
      expr: age - (SELECT min(days) FROM store.grace)
      agg_params: {percentile: 0.50, use_discrete_percentile: yes}
---
metric:
  name: on_hand
  type: SIMPLE
  type_params:
    measure: {name: on_hand, fill_nulls_with: 0, join_to_timespine: true}
---
