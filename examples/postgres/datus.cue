package datus

project: name: "helpdesk"

namespaces: helpdesk: {
	// For instance postgres://reader@localhost/helpdesk, with schema.sql loaded.
	database: {type: "postgres", url_env: "HELPDESK_URL"}
	reference_sql: ["queries"]
}

policies: no_billing: tables: ["billing.*"]
