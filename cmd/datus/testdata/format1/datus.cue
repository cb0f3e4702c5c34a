// kb/ and snapshots/ were written in format 1, and show.json is what the KB holds.
// Never regenerate them: every release must open them as they are.
package datus

project: {name: "helpdesk", kb_dir: "kb"}

namespaces: helpdesk: database: {type: "postgres", url_env: "HELPDESK_URL"}

subagents: support: {
	description: "Answers questions about tickets and response times."
	scoped_context: {
		tables: ["support.*"]
		hide_columns: ["accounts.contact_email"]
		sample_rows: 2
	}
}
