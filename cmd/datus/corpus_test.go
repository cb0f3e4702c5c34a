package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// plannedRecords lists the changes of `plan --json` as "subagent action kind path".
func plannedRecords(p *project) []string {
	var plan struct {
		Subagents []struct {
			Name    string
			Records []struct{ Action, Kind, Path string }
		}
	}
	require.NoError(p.t, json.Unmarshal([]byte(p.run("plan", "--json")), &plan))
	var changes []string
	for _, subagent := range plan.Subagents {
		for _, record := range subagent.Records {
			changes = append(changes, subagent.Name+" "+record.Action+" "+record.Kind+" "+record.Path)
		}
	}
	return changes
}

func TestRealFilesFromPlanToKB(t *testing.T) {
	corpus := os.Getenv("DATUS_CORPUS")
	if corpus == "" {
		t.Skip("DATUS_CORPUS is not set")
	}
	p := newProject(t, filepath.Join(corpus, "chinook-analytics"))
	require.NoError(t, os.CopyFS(p.path("jaffle"), os.DirFS(filepath.Join(corpus, "jaffle-yaml", "legacy"))))
	p.write("datus.cue", `package datus
project: name: "real"
namespaces: music: {database: {type: "sqlite", path: "chinook.db"}, reference_sql: ["queries"]}
namespaces: jaffle: metrics: ["jaffle"]
subagents: team: {
	namespace: "music"
	description: "Staff."
	scoped_context: {tables: ["employees", "customers", "invoice*"], sqls: ["team_performance"]}
}
subagents: food: {namespace: "jaffle", description: "Food.", scoped_context: metrics: ["food_revenue"]}
`)
	catalog := p.run("catalog")
	assert.Contains(t, catalog, "\n84 records.") // 11 tables, 40 queries, 6 semantic models, 26 metrics and 1 from a measure

	p.run("apply", "--auto-approve", "--strict")
	assert.Equal(t, []string{
		"chinook.customers", "chinook.employees", "chinook.invoice_items", "chinook.invoices",
		"team_performance.average_invoice_value_per_rep", "team_performance.portfolio_size_vs_revenue",
		"team_performance.revenue_managed_by_each_rep",
	}, p.query("team", "SELECT path FROM records ORDER BY id"))
	assert.Equal(t, []string{"metric|food_revenue", "semantic_model|order_item"}, p.query("food", "SELECT kind, path FROM records"))
	assert.Equal(t, "No changes.\n", p.run("plan"))

	_, err := querySQLite(p.path("chinook.db"), "ALTER TABLE customers ADD COLUMN Tier TEXT")
	require.NoError(t, err)
	p.replace("queries/team_performance.sql", "ORDER BY AvgInvoice DESC", "ORDER BY AvgInvoice")
	p.replace("datus.cue", `"invoice*"`, `"invoices"`)
	assert.Equal(t, []string{
		"team change table chinook.customers",
		"team remove table chinook.invoice_items",
		"team change reference_sql team_performance.average_invoice_value_per_rep",
	}, plannedRecords(p))
}
