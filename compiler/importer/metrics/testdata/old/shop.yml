data_source:
  name: sales
  description: One row for each sale.
  sql_table: '"My Shop".sales'
  identifiers:
    - {name: sale, type: PRIMARY, expr: sale_id}
  dimensions:
    - name: sold_on
      type: TIME
      type_params: {is_primary: True, time_granularity: DAY}
  measures:
    - {name: gross, agg: SUM, expr: price * quantity, create_metric: true}
    - {name: sale_count, agg: SUM, expr: 1}
metric:
  name: sale_count
  type: measure_proxy
  type_params:
    measures: [sale_count]
  constraint: price > 0
  locked_metadata:
    display_name: Paid sales
    tags:
      - Finance
      - subject_tree: Finance/Sales
---
data_source:
  name: refunds
  sql_query: |
    SELECT r.amount
    FROM shop.refunds r JOIN shop.tills t ON t.id = r.till_id
  measures:
    - {name: refunded, agg: sum, expr: amount}
---
metric:
  name: basket
  type: ratio
  type_params: {numerator: gross, denominator: sale_count}
  locked_metadata:
    tags: ["subject_tree: Finance/Baskets"]
---
metric:
  name: net
  type: expr
  type_params:
    expr: gross - refunded
    measures: [gross, refunded]
---
metric:
  name: weekly_gross
  type: cumulative
  type_params: {measures: [gross], window: 7 days}
