package datus

// `datus apply -t env=prod` builds a second set of KBs beside the first.
_env: *"dev" | "prod" @tag(env)

project: {
	name:   "teashop-\(_env)"
	kb_dir: ".datus/\(_env)"
}

namespaces: warehouse: {
	// Schema scripts, so that the example needs no database: shop.sql and hr.sql.
	database: {type: "sqlite", path: "data/*.sql"}
	metrics: ["metrics"]
	reference_sql: ["queries"]
}

// Judged on what the patterns resolve to, views and queries included.
policies: hr_only: {
	tables: ["hr.*"]
	allow: ["people_ops"]
}

// What all three subagents have in common.
#Analyst: {
	tools: ["db_tools", "context_search_tools", "date_parsing_tools"]
	max_turns: *20 | int
	scoped_context: {
		hide_columns: ["*.email", "*.phone", "employees.iban"]
		...
	}
	...
}
