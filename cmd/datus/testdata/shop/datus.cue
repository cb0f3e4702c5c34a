package datus

project: name: "acme"

namespaces: main: {
	database: {type: "sqlite", path: "data/*.sql"}
	metrics: ["metrics"]
	reference_sql: ["queries"]
}

policies: hr_only: {tables: ["hr.*"], allow: ["people"]}
