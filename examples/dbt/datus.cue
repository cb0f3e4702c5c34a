package datus

project: name: "subscriptions"

// Snowflake, with no credentials: tables and metrics both come from what
// `dbt docs generate` leaves in target/. The two files there are cut down to the
// fields that datus reads.
namespaces: analytics: {
	database: {type: "dbt", path: "target"}
	metrics: ["target/manifest.json"]
	reference_sql: ["queries"]
}
