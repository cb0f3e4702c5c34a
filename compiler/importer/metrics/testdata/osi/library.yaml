version: "0.1.1"
semantic_model:
  - name: library
    description: Loans and their readers.
    datasets:
      - name: loans
        source: city.library.loans
        primary_key: [id]
        fields:
          - name: lent_on
            expression:
              dialects:
                - {dialect: SNOWFLAKE, expression: "lent_at::date"}
                - {dialect: ANSI_SQL, expression: CAST(lent_at AS DATE)}
            dimension: {is_time: true}
            custom_extensions: [{vendor_name: DATUS, data: '{"time_granularity": "day"}'}]
      - name: readers
        source: SELECT * FROM city.people WHERE has_card
        fields:
          - name: age
            expression: {dialects: [{dialect: ANSI_SQL, expression: age}]}
            ai_context: {synonyms: [years]}
    relationships:
      - {name: borrower, from: loans, to: readers, from_columns: [reader_id], to_columns: [id]}
    metrics:
      - name: loan_count
        expression: {dialects: [{dialect: ANSI_SQL, expression: COUNT(*)}]}
        custom_extensions:
          - {vendor_name: DBT, data: '{"subject_path": ["other"]}'}
          - {vendor_name: DATUS, data: '{"subject_path": ["Library", "In/Out"]}'}
      - name: loans_per_reader
        expression: {dialects: [{dialect: ANSI_SQL, expression: COUNT(loans.id) / COUNT(DISTINCT readers.id)}]}
      - name: mean_age
        expression: {dialects: [{dialect: ANSI_SQL, expression: "AVG(NULLIF(age, 'loans.id'))"}]}
      - name: oldest_loan
        expression: {dialects: [{dialect: ANSI_SQL, expression: MAX(loans.age)}]}
      - name: running_readers
        expression: {dialects: [{dialect: ANSI_SQL, expression: COUNT(DISTINCT reader_id)}]}
        custom_extensions:
          - vendor_name: DATUS
            data: >-
              {"v": "1.2", "dataset": "loans", "time_dimension": "lent_on", "filters": ["fine = 0"],
              "window": {"type": "cumulative", "function": "sum"}}
      - name: loans_per_week
        expression: {dialects: [{dialect: ANSI_SQL, expression: loan_count / 52}]}
