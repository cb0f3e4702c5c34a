//go:build duckdb

package main

import (
	"database/sql"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDuckDBFromApplyToADroppedColumn(t *testing.T) {
	p := newProject(t, "")
	change := func(script string) {
		db, err := sql.Open("duckdb", p.path("crm.duckdb"))
		require.NoError(t, err)
		_, err = db.Exec(script)
		require.NoError(t, err)
		require.NoError(t, db.Close())
	}
	change("CREATE TABLE people (id INT, name TEXT, ssn TEXT); INSERT INTO people VALUES (1, 'Ada', 'HIDDENWORD')")
	p.write("datus.cue", `package datus
project: name: "crm"
namespaces: crm: {database: {type: "duckdb", path: "crm.duckdb"}, reference_sql: ["names.sql"]}
subagents: a: {description: "A.", scoped_context: {tables: ["*"], sqls: ["*"], hide_columns: ["ssn"], sample_rows: 1}}
`)
	p.write("names.sql", "SELECT name FROM people")

	p.run("apply", "--auto-approve")
	assert.Equal(t, []string{`crm.main.people|{"columns":["id","name"],"rows":[["1","Ada"]]}`}, p.query("a", "SELECT * FROM samples"))
	assert.Equal(t, "No changes.\n", p.run("plan"))
	assert.Contains(t, p.run("validate", "--sql"), "1 query checked")

	change("ALTER TABLE people DROP name")
	assert.Contains(t, p.run("plan"), "- name VARCHAR")
	broken := p.try("validate", "--sql", "--json")
	assert.Equal(t, 1, broken.code)
	assert.Contains(t, broken.stdout, `"code": "broken_sql"`)
}
