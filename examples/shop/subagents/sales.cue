package datus

subagents: sales: #Analyst & {
	description: "Answers questions about orders, customers and revenue."
	rules: [
		"Report amounts in EUR.",
		"Leave out cancelled orders unless asked.",
	]
	scoped_context: {
		tables: ["customers", "products", "categories", "orders", "order_*", "!order_audit", "daily_sales"]
		metrics: ["sales"]
		sqls: ["sales"]
	}
}
