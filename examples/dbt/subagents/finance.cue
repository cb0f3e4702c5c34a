package datus

subagents: finance: {
	description: "Answers questions about recurring revenue."
	tools: ["db_tools", "context_search_tools"]
	scoped_context: {
		tables: ["marts.*"]
		metrics: ["finance"]
		sqls: ["revenue"]
	}
}
