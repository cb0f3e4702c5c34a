// `datus schema` describes every field.
package datus

project: name: "PROJECT_NAME"

namespaces: main: {
	// For a server: {type: "postgres", url_env: "WAREHOUSE_URL"}
	database: {type: "sqlite", path: "data/shop.sql"}
	metrics: ["metrics"]
	reference_sql: ["queries"]
}
