package agentyml_test

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/datus/datus/cmd/datus/internal/agentyml"
	"github.com/datus/datus/schema"
)

// datusEntry is an entry as the YAML library alone reads it.
type datusEntry struct {
	AgentDescription                 string `yaml:"agent_description"`
	Description, Instructions, Model string
	Rules                            []string
	Tools                            yaml.Node
	MaxTurns                         int                                                           `yaml:"max_turns"`
	Scope                            struct{ Namespace, Datasource, Tables, Metrics, SQLs string } `yaml:"scoped_context"`
}

func readEntries(t *testing.T, text string) map[string]datusEntry {
	var file struct {
		Agent struct {
			Entries map[string]datusEntry `yaml:"agentic_nodes"`
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(text), &file))
	return file.Agent.Entries
}

// meaning is what Datus makes of an entry.
type meaning struct {
	connection, description, rules, model string
	maxTurns                              int
	tools, tables, metrics, queries       []string
}

// The records that the round trips are judged on, with "|" between parts.
var (
	tables  = []string{"hr|orders", "hr|staff", "shop|customers", "shop|order_items", "shop|orders"}
	metrics = []string{"Finance|Revenue|Net|total", "People|Pay|Base|payroll"}
	queries = []string{"Finance|Reports|Monthly|Net sales", "Finance|Reports|Yearly|growth", "People|Pay|Base|list"}
)

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == '\n' })
}

// picked applies Datus's rules of matching.
func picked(records []string, list string, alignRight bool) []string {
	return slices.DeleteFunc(slices.Clone(records), func(record string) bool {
		return list != "" && !slices.ContainsFunc(splitList(list), func(token string) bool {
			parts := strings.Split(strings.NewReplacer("/", ".", "%", "*", `"`, "").Replace(strings.TrimSpace(token)), ".")
			names := strings.Split(record, "|")
			if alignRight {
				names = names[len(names)-len(parts):]
			}
			matched, _ := path.Match(path.Join(parts...), path.Join(names[:min(len(parts), len(names))]...))
			return matched
		})
	})
}

func meanings(t *testing.T, text string, generation agentyml.Generation) map[string]meaning {
	all := map[string]meaning{}
	for key, entry := range readEntries(t, text) {
		list := cmp.Or(entry.Tools.Alias, &entry.Tools).Value
		for _, item := range entry.Tools.Content {
			list += "," + item.Value
		}
		if list == "" && generation == recent {
			list = "db_tools,semantic_tools,context_search_tools"
		}
		declared := splitList(strings.ReplaceAll(list, " ", ""))
		all[key] = meaning{
			connection: entry.Scope.Namespace + entry.Scope.Datasource, description: entry.AgentDescription + entry.Description,
			rules: entry.Instructions + strings.Join(entry.Rules, "\n"), model: entry.Model, maxTurns: entry.MaxTurns,
			tools:   slices.DeleteFunc(schema.ToolNames(), func(tool string) bool { return !schema.HasTool(declared, tool) }),
			tables:  picked(tables, entry.Scope.Tables, generation == recent),
			metrics: picked(metrics, entry.Scope.Metrics, false), queries: picked(queries, entry.Scope.SQLs, false),
		}
	}
	return all
}

// roundTrip imports a file, fills in the sources of a namespace as its user would,
// and checks that both kinds of export mean what the file did.
func roundTrip(t *testing.T, text string, generation agentyml.Generation, namespace string) {
	f := newFolder(t)
	f.tables("data/hr.sql", "orders", "staff")
	f.tables("data/shop.sql", "customers", "order_items", "orders")
	f.queries(queries...)
	for _, metric := range metrics {
		folder, name := path.Split(strings.ReplaceAll(metric, "|", "/"))
		f.write("metrics/"+folder+"m.yml", "semantic_models:\n- name: "+name+"_facts\n  model: ref('customers')\n"+
			"  measures: [{name: "+name+", agg: sum, expr: id, create_metric: true}]\n")
	}
	f.importFile("agent.yml", text)
	if namespace != "" {
		f.write("sources.cue", "package datus\nnamespaces: "+namespace+`: {database: {type: "sqlite", path: "data/*.sql"}, metrics: ["metrics"], reference_sql: ["queries"]}`)
	}
	want := meanings(t, text, generation)
	require.NotEmpty(t, want)
	assert.Equal(t, want, meanings(t, f.update(text), generation))

	exported, diagnostics := f.export("", text)
	require.NotNil(t, exported, diagnostics.Error())
	printed, err := exported.YAML()
	require.NoError(t, err)
	delete(want, "chat")
	assert.Equal(t, want, meanings(t, printed, generation))
}

func TestRoundTripOf02(t *testing.T) {
	roundTrip(t, `agent:
  namespace:
    my-shop: {type: sqlite, path_pattern: data/*.sql}
    other: {type: mysql, password: CANARY}
  agentic_nodes:
    chat: {model: big}
    sales: &sales
      agent_description: |
        Sales,
        in two lines.
      tools: &tools db_tools.*, context_search_tools
      rules: ["no", "Amounts: EUR"]
      model: small
      max_turns: 12
      scoped_context: &scope
        namespace: my-shop
        tables: shop
        metrics: Finance
        sqls: Finance.Reports.Monthly."Net sales"
    order-desk:
      <<: *sales
      scoped_context:
        <<: *scope
        tables: |
          shop.order%
          *.staff
    twin: *sales
    wide:
      agent_description: Everything
      tools: *tools
      scoped_context: {namespace: my-shop}
    no_tools:
      agent_description: Talks
      scoped_context: *scope
`, old, "my_shop")
}

func TestRoundTripOf2026(t *testing.T) {
	roundTrip(t, `agent:
  services:
    datasources:
      shop: {type: sqlite, path_pattern: data/*.sql}
  agentic_nodes:
    defaults:
      agent_description: Has the default tools
      scoped_context: {datasource: shop, tables: orders, metrics: Finance/Revenue, sqls: "*.Pay, Finance/Reports/Yearly"}
    review:
      node_class: configurable
      description: Reviews
      instructions: Cite the evidence.
      tools: [db_tools.execute_sql, semantic_tools.list_metrics]
      scoped_context:
        datasource: shop
        tables: hr.*, order_*
`, recent, "shop")
}

func TestRoundTripOfTheCorpus(t *testing.T) {
	corpus := os.Getenv("DATUS_CORPUS")
	if corpus == "" {
		t.Skip("DATUS_CORPUS is not set")
	}
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(corpus, name))
		require.NoError(t, err)
		return string(data)
	}
	roundTrip(t, read("datus-demo/agent.yml"), old, "")
	roundTrip(t, read("datus-docs/agent.finance_review.yml"), recent, "warehouse")
}
