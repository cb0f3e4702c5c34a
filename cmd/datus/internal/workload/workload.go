// Package workload owns the generated projects that benchmarks run on. The same
// Shape always gives the same files.
package workload

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// Shape is the size of a project. It is made of subjects: each has a database
// whose tables are half facts and half dimensions, and metrics and queries on its facts.
type Shape struct {
	Subjects int
	// Tables, Models and Queries are for each subject.
	Tables, Models, Queries int
	Columns                 int
	QueriesPerFile          int
	Subagents               int
	Scope                   Scope
	// HideColumns makes every subagent hide a column that every table has.
	HideColumns bool
	// DBT writes the tables as dbt's artifacts, padded to this many bytes, in place of SQLite files.
	DBT int
}

// Scope is how a subagent picks its records.
type Scope int

// The scopes. The first two take one subject's facts, metrics and queries, and
// another's dimensions.
const (
	ByWildcard Scope = iota
	ByName
	Everything
)

const metricsPerModel = 4

// Large is 10,000 tables of 20 columns in 50 files, 2,000 metrics on 500 semantic
// models, 5,000 queries, and 100 subagents with 200 tables, 40 metrics and 100 queries each.
func Large() Shape {
	return Shape{Subjects: 50, Tables: 200, Columns: 20, Models: 10, Queries: 100, QueriesPerFile: 10, Subagents: 100}
}

// Small is 200 tables and 5 subagents.
func Small() Shape {
	return Shape{Subjects: 5, Tables: 40, Columns: 20, Models: 2, Queries: 20, QueriesPerFile: 10, Subagents: 5}
}

// The files that benchmarks edit, and a text in each that ends in a number.
const (
	QueryFile    = "queries/subject0/file0.sql"
	QueryMark    = "LIMIT "
	SubagentFile = "subagents/agent0.cue"
	SubagentMark = "max_turns: "
)

type generator struct {
	Shape
	dir    string
	random *rand.Rand
	words  []string
}

// Write generates a project in dir.
func Write(dir string, shape Shape) error {
	g := generator{Shape: shape, dir: dir, random: rand.New(rand.NewPCG(1, 2)), words: strings.Fields(
		`account address amount balance batch brand budget campaign carrier channel city claim contract cost country
		coupon currency customer delivery device discount employee event fee invoice item language ledger margin
		market order partner payment plan price product quantity refund region return revenue score segment session
		shipment status stock store supplier tax ticket tier vendor visit warehouse weight`)}
	subjects := make([][]table, g.Subjects)
	for subject := range subjects {
		subjects[subject] = g.tables(subject)
		if err := g.writeMetrics(subject, subjects[subject]); err != nil {
			return err
		}
		if err := g.writeQueries(subject, subjects[subject]); err != nil {
			return err
		}
	}
	database, write := `{type: "sqlite", path: "data/*.sqlite"}`, g.writeSQLite
	if g.DBT > 0 {
		database, write = `{type: "dbt", path: "target"}`, g.writeDBT
	}
	if err := write(subjects); err != nil {
		return err
	}
	return g.writeDeclarations(database, subjects)
}

func (g *generator) word() string { return g.words[g.random.IntN(len(g.words))] }

func (g *generator) write(name, text string) error {
	path := filepath.Join(g.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o666)
}

func (g *generator) writeDeclarations(database string, subjects [][]table) error {
	hidden := ""
	if g.HideColumns {
		hidden = `"*.email"`
	}
	err := g.write("datus.cue", fmt.Sprintf(`package datus

project: name: "workload"

namespaces: warehouse: {
	database: %s
	metrics: ["metrics"]
	reference_sql: ["queries"]
}

#Analyst: {
	tools: ["db_tools", "context_search_tools"]
	scoped_context: {
		hide_columns: [%s]
		...
	}
	...
}
`, database, hidden))
	for i := 0; i < g.Subagents && err == nil; i++ {
		own, other := i%g.Subjects, (i+i/g.Subjects)%g.Subjects
		tables, subject := fmt.Sprintf(`"db%d.fact_*", "db%d.dim_*"`, own, other), fmt.Sprintf("subject%d", own)
		switch g.Scope {
		case Everything:
			tables, subject = `"*"`, "*"
		case ByName:
			tables = "\n"
			for j := range g.Tables {
				from := []int{own, other}[j%2]
				tables += fmt.Sprintf("\t\t\t\"db%d.%s\",\n", from, subjects[from][j].name)
			}
			tables += "\t\t"
		}
		err = g.write(fmt.Sprintf("subagents/agent%d.cue", i), fmt.Sprintf(`package datus

subagents: agent%d: #Analyst & {
	description: "Answers questions about %s and %s."
	rules: ["Report amounts in EUR.", "Group by %s unless asked otherwise."]
	max_turns: 20
	scoped_context: {
		tables: [%s]
		metrics: [%[6]q]
		sqls: [%[6]q]
	}
}
`, i, g.word(), g.word(), g.word(), tables, subject))
	}
	return err
}
