package workload

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // The driver.
)

type table struct {
	name    string
	columns []column
}

type column struct{ name, definition string }

// The columns that every table starts with.
const fixedColumns = 4

// tables makes facts at even places and dimensions at odd ones.
func (g *generator) tables(subject int) []table {
	definitions := []string{"TEXT", "TEXT NOT NULL", "INTEGER", "INTEGER NOT NULL DEFAULT 0", "NUMERIC(12, 2)", "VARCHAR(80)", "DATE", "REAL"}
	tables := make([]table, g.Tables)
	for i := range tables {
		tables[i].name = fmt.Sprintf("%s_%s_%d", []string{"fact", "dim"}[i%2], g.word(), subject*g.Tables+i)
		tables[i].columns = []column{
			{"id", "INTEGER PRIMARY KEY"},
			{"parent_id", fmt.Sprintf("INTEGER REFERENCES %s (id)", tables[max(i-2, 0)].name)},
			{"created_at", "TIMESTAMP NOT NULL"},
			{"email", "TEXT"},
		}
		taken := map[string]bool{}
		for len(tables[i].columns) < g.Columns {
			if name := g.word() + "_" + g.word(); !taken[name] {
				taken[name] = true
				tables[i].columns = append(tables[i].columns, column{name, definitions[g.random.IntN(len(definitions))]})
			}
		}
	}
	return tables
}

// fact picks a fact table, and one of the columns that are its own.
func (g *generator) fact(tables []table) (name, column string) {
	picked := tables[g.random.IntN((len(tables)+1)/2)*2]
	return picked.name, picked.columns[fixedColumns+g.random.IntN(g.Columns-fixedColumns)].name
}

func (g *generator) writeSQLite(subjects [][]table) error {
	if err := os.MkdirAll(filepath.Join(g.dir, "data"), 0o777); err != nil {
		return err
	}
	for subject, tables := range subjects {
		var script strings.Builder
		for _, table := range tables {
			lines := make([]string, len(table.columns))
			for i, column := range table.columns {
				lines[i] = "  " + column.name + " " + column.definition
			}
			fmt.Fprintf(&script, "CREATE TABLE %s (\n%s\n);\n", table.name, strings.Join(lines, ",\n"))
		}
		db, err := sql.Open("sqlite", filepath.Join(g.dir, "data", fmt.Sprintf("db%d.sqlite", subject)))
		if err != nil {
			return err
		}
		_, err = db.Exec("PRAGMA synchronous = OFF; BEGIN;" + script.String() + "COMMIT;")
		if err := errors.Join(err, db.Close()); err != nil {
			return err
		}
	}
	return nil
}

// writeDBT pads the manifest as dbt does: with source code that datus has no use for.
func (g *generator) writeDBT(subjects [][]table) error {
	var nodes []string
	for subject, tables := range subjects {
		for _, table := range tables {
			columns := make([]string, len(table.columns))
			for i, column := range table.columns {
				columns[i] = fmt.Sprintf(`%[1]q: {"name": %[1]q, "data_type": %q, "description": "The %s of the %s.", "meta": {}, "tags": []}`,
					column.name, strings.Fields(column.definition)[0], g.word(), g.word())
			}
			const line = `select id, parent_id from {{ ref('staging') }} union all\n`
			known := strings.Join(columns, ", ")
			padding := max(g.DBT/(g.Subjects*g.Tables)-len(known), 0)
			nodes = append(nodes, fmt.Sprintf(`"model.workload.%[1]s": {"resource_type": "model", "name": %[1]q, "alias": %[1]q, `+
				`"database": "analytics", "schema": "db%d", "config": {"materialized": "table"}, "columns": {%s}, "raw_code": "%s"}`,
				table.name, subject, known, strings.Repeat(line, padding/len(line))))
		}
	}
	return g.write("target/manifest.json", `{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", `+
		`"adapter_type": "snowflake"}, "nodes": {`+strings.Join(nodes, ",\n")+`}, "sources": {}}`)
}
