package datus

subagents: sales: {
	description: "Answers questions about orders and revenue."
	tools: ["db_tools", "context_search_tools"]
	rules: ["Leave out cancelled orders unless asked."]

	// The subagent knows only what is listed here. `datus catalog` shows what there is.
	scoped_context: {
		tables: ["shop.customers", "shop.orders"]
		metrics: ["revenue"]
		sqls: ["sales"]
		hide_columns: ["customers.email"]
	}
}
