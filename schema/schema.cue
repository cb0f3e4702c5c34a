// The schema of a datus project. Every struct is closed: a field that is not
// listed here is an error. Definitions (#Name) and hidden fields (_name) of
// your own may stand anywhere.
package datus

#Datus: {
	project!: #Project

	// Names start with a letter, go on with letters, digits and "_", and are
	// unique ignoring case.
	namespaces?: [string]: #Namespace
	subagents?: [string]:  #Subagent
	policies?: [string]:   #Policy
}

#Project: {
	// The owner that is written into each knowledge base (KB). A project never
	// touches a KB that has another owner.
	name!: string

	// Where the KBs go. Default: ".datus". --kb and DATUS_KB override it.
	kb_dir?: string
}

// One database, with the metric and reference SQL files that belong to it.
#Namespace: {
	database?: #Database

	// How reference SQL is read. Default: the database's own.
	dialect?: "sqlite" | "duckdb" | "postgres" | "mysql" | "trino" | "snowflake" | "bigquery" | "tsql" | "hive"

	// Files, folders or globs, relative to the project.
	metrics?: [...string]
	reference_sql?: [...string]
}

#Database: {
	type!: "sqlite" | "duckdb" | "postgres" | "mysql" | "trino" | "dbt"

	// sqlite, duckdb: a file or a glob; for sqlite a .sql file is a schema script.
	// dbt: the folder that holds manifest.json and, if present, catalog.json.
	path?: string

	// postgres, mysql, trino: the name of the environment variable that holds
	// the URL. Never the URL itself.
	url_env?: string
}

// A text-to-SQL assistant for one subject.
#Subagent: {
	// May be left out when the project has one namespace.
	namespace?: string

	// What the subagent is for. It opens the prompt.
	description!: string

	// Native tools, each written "group", "group.*" or "group.method".
	tools?: [...string]

	// Names of MCP servers.
	mcp?: [...string]

	// Instructions that go into the prompt, one to an item.
	rules?: [...string]

	// What the subagent may know. Left out, it knows nothing.
	scoped_context?: #ScopedContext

	// Passed on to the agent that runs the subagent.
	model?:     string
	max_turns?: int & >0

	// Default: "1.0".
	prompt_version?: string

	// The language to answer in. Default: "en".
	prompt_language?: string

	// A Go text/template file in the project, in place of the built-in prompt.
	prompt_template?: string
}

// Patterns are dotted names. "*" matches within one segment, double quotes or
// backticks protect a segment, and "!pattern" excludes. An omitted or empty
// list picks nothing.
#ScopedContext: {
	// Aligned right, as in SQL: "orders", "mart.orders", "mart.*".
	tables?: [...string]

	// Aligned left, taking all below: "sales", "sales.monthly".
	metrics?: [...string]
	sqls?: [...string]

	// Aligned right and ending in a column: "customers.email", "*.ssn".
	hide_columns?: [...string]

	// How many rows of each table apply copies into the KB. Default: 0.
	sample_rows?: int & >=0 & <=1000
}

// Records that only the subagents in allow may hold or read from.
#Policy: {
	// Default: every namespace.
	namespace?: string

	tables?: [...string]
	metrics?: [...string]
	sqls?: [...string]

	// Names of subagents. Left out, nobody is allowed.
	allow?: [...string]
}
