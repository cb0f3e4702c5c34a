package datus

subagents: support: {
	description: "Answers questions about tickets and response times."
	tools: ["db_tools", "context_search_tools"]
	scoped_context: {
		tables: ["support.*"]
		sqls: ["tickets"]
		hide_columns: ["accounts.contact_email"]
		sample_rows: 2
	}
}
