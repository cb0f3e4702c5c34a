package datus

subagents: sales: {
	description: "Answers questions about orders."
	tools: ["db_tools", "context_search_tools"]
	rules: ["Leave out cancelled orders."]
	scoped_context: {
		tables: ["shop.customers", "shop.orders", "shop.order_*", "!shop.order_audit"]
		metrics: ["sales"]
		sqls: ["sales"]
		hide_columns: ["customers.email"]
	}
}
