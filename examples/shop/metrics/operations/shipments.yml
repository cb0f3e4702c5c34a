semantic_models:
  - name: shipment_facts
    description: One row per parcel.
    model: ref('shipments')
    defaults:
      agg_time_dimension: shipped_on
    entities:
      - {name: shipment, type: primary, expr: id}
      - {name: warehouse, type: foreign, expr: warehouse_id}
    dimensions:
      - {name: shipped_on, type: time, type_params: {time_granularity: day}}
      - {name: carrier, type: categorical}
    measures:
      - {name: parcels, agg: count, expr: id}
      - name: late_parcels
        agg: sum
        expr: CASE WHEN COALESCE(delivered_on, CURRENT_DATE) > promised_on THEN 1 ELSE 0 END

metrics:
  - name: shipment_count
    description: Parcels sent.
    type: simple
    type_params:
      measure: parcels

  - name: late_shipments
    description: Parcels that passed their promised date undelivered.
    type: simple
    type_params:
      measure: late_parcels

  - name: late_rate
    description: The share of parcels that were late.
    type: ratio
    type_params:
      numerator: late_shipments
      denominator: shipment_count
