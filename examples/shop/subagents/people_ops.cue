package datus

subagents: people_ops: #Analyst & {
	description: "Answers questions about headcount and pay."
	rules: ["Never report pay for a group of fewer than five people."]
	prompt_template: "prompts/people_ops.tmpl"
	max_turns:       10
	scoped_context: {
		tables: ["hr.*"]
		sqls: ["people"]
	}
}
