package datus

subagents: people: {
	description: "Answers questions about staff."
	tools: ["db_tools"]
	scoped_context: {
		tables: ["hr.*"]
		sqls: ["staff"]
	}
}
