package agentyml_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/datus/datus/cmd/datus/internal/agentyml"
	"github.com/datus/datus/schema"
)

// file writes an agent.yml with the connection main and the subagent sales.
func file(generation agentyml.Generation, connection, entry string) string {
	connections := "namespace: {main: {%s}}"
	if generation == agentyml.Datus2026 {
		connections = "services: {datasources: {main: {%s}}}"
	}
	return fmt.Sprintf("agent:\n  "+connections+"\n  agentic_nodes:\n    sales: {agent_description: Sales, %s}\n", connection, entry)
}

const (
	old    = agentyml.Datus02
	recent = agentyml.Datus2026
)

func TestTableTokensKeepTheirMeaning(t *testing.T) {
	for _, c := range []struct {
		generation               agentyml.Generation
		connection, tokens, want string
		note                     string
	}{
		{old, "type: sqlite, uri: a.db", "shop, hr.staff, shop.order_%", "shop.* hr.staff shop.order_*", ""},
		{old, "type: duckdb, uri: a.db", "shop, shop.mart, shop..mart.t", "shop.*.* shop.mart.* shop.mart.t", ""},
		{old, "type: sqlite, dbs: [{name: store, uri: ./data/shop.sqlite}]", "store, store.orders, shop.items", "shop.* shop.orders shop.items", ""},
		{old, "type: sqlite, dbs: [{name: hr, uri: shop.db}, {name: shop, uri: hr.db}]", "hr.a, shop.b", "hr.a shop.b", ""},
		{old, "type: duckdb, name: store, uri: 'duckdb:///shop.duckdb'", "store.main", "shop.main.*", ""},
		{recent, "type: sqlite, name: store, uri: shop.db", "store.orders, store", "shop.orders store", ""},
		{recent, "type: duckdb, name: store, uri: shop.db", "store.main.t, store.t", "shop.main.t *.store.t", ""},
		{old, "type: starrocks", "default_catalog.shop, *.hr.staff, hive.logs", "shop.* hr.staff", "hive, is read as a catalog"},
		{old, "type: starrocks, catalog: hive", "hive", "*.*", ""},
		{old, "type: snowflake", "*.DB.MART", "DB.MART.*", ""},
		{old, "type: mysql", "shop.orders.no.such", "", "at most 2 parts"},
		{old, "type: clickhouse", "shop", "", "is not known"},
		{old, "type: mysql", " , ", "*", ""},
		{old, "type: mysql", "..", "", "names nothing"},
		{recent, "type: sqlite, uri: a.db", "orders, shop.order_*", "orders shop.order_*", ""},
		{recent, "type: postgresql", "orders, mart.orders, mart.*, db.mart.t", "*.orders *.mart.orders mart.* db.mart.t", ""},
		{recent, "type: starrocks", "default_catalog.shop.t, shop.u", "shop.t shop.u", ""},
		{recent, "type: mysql", "a.!b, a.`c d`, a.[e], a.\"f.g\"", `a."!b" a."c d" a.e a."f.g"`, ""},
		{recent, "type: mysql", "!secret", `*."!secret"`, ""},
		{recent, "type: mysql", "a.t?, a.t[12]", "", "are wildcards in Datus"},
	} {
		t.Run(string(c.generation)+" "+c.tokens, func(t *testing.T) {
			project, notes := newFolder(t).importFile("agent.yml", file(c.generation, c.connection, fmt.Sprintf("scoped_context: {tables: %q}", c.tokens)))
			assert.Equal(t, c.want, strings.Join(schema.Texts(project.Subagents[0].Scope.Tables), " "))
			assert.Contains(t, notes, c.note)
			assert.Equal(t, c.note != "", strings.Contains(notes, "is left out"), notes)
		})
	}
}

func TestEntriesKeepTheirMeaning(t *testing.T) {
	for _, c := range []struct {
		generation        agentyml.Generation
		entry, want, note string
	}{
		{old, "tools: ''", "[] [] [] [*] [*]", ""},
		{recent, "tools: ''", "[db_tools.* semantic_tools.* context_search_tools.*] [] [] [*] [*]", ""},
		{old, "tools: 'db_tools, plan_tools', mcp: 'a.*, a, b.read'", "[db_tools] [a b] [] [*] [*]", `"plan_tools" is not known`},
		{old, "rules: [One, {Currency: EUR}]", "[] [] [One Currency: EUR] [*] [*]", ""},
		{old, `scoped_context: {metrics: "A/B/c\nA.Net sales., A.\"x y\"", tables: [a, b]}`, `[] [] [] [a.* b.*] [A.B.c A."Net sales" A."x y"]`, ""},
		{recent, "node_class: configurable, instructions: Cite., tools: [read_file]", "[filesystem_tools.read_file] [] [Cite.] [] []", "holds nothing"},
		{recent, "node_class: configurable, scoped_context: {datasource: main, tables_by_datasource: {main: a.b, crm: c}}", "[] [] [] [a.b] [*]", "only main is kept"},
		{recent, "node_class: configurable, scoped_context: {datasource: main, tables_by_datasource: {crm: c}}", "[] [] [] [] [*]", "only main is kept"},
		{old, "system_prompt: chat}\n    chat: {scoped_context: {tables: hr}", "[] [] [] [hr.*] [*]", "chat is built into Datus"},
	} {
		t.Run(c.entry, func(t *testing.T) {
			project, notes := newFolder(t).importFile("agent.yml", file(c.generation, "type: mysql", c.entry))
			require.Len(t, project.Subagents, 1)
			s := project.Subagents[0]
			assert.Equal(t, c.want, fmt.Sprint(s.Tools, s.MCP, s.Rules, schema.Texts(s.Scope.Tables), schema.Texts(s.Scope.Metrics)))
			assert.Contains(t, notes, c.note)
		})
	}
}

func TestFilesAreFoundFromTheProject(t *testing.T) {
	for _, c := range []struct{ connection, want, note string }{
		{"uri: data/a.sql", "datus/data/a.sql", ""},
		{"uri: 'sqlite:///data/a.sql?mode=ro'", "datus/data/a.sql", ""},
		{"uri: sqlite:////nowhere/a.db", "/nowhere/a.db", "There is no file"},
		{"uri: ~/c.sql", "home/c.sql", ""},
		{"uri: b.sql", "datus/conf/b.sql", "Depending on where Datus is started"},
		{"path_pattern: data/**/*.sql, uri: other.db", "datus/data/**/*.sql", ""},
		{"dbs: [{name: x, uri: data/a.sql}, {uri: 'data/old/d,e.sql'}]", `datus/data/{a.sql,old/d\,e.sql}`, ""},
		{"uri: '${DATA:-/x}/a.db'", "${DATA}/a.db", "Write out ${DATA}/a.db"},
	} {
		t.Run(c.connection, func(t *testing.T) {
			f := newFolder(t)
			for _, name := range []string{"datus/data/a.sql", "datus/data/old/d,e.sql", "home/c.sql", "datus/conf/b.sql", "b.sql"} {
				f.tables(name, "t")
			}
			project, notes := f.importFile("datus/conf/agent.yml", file(old, "type: sqlite, "+c.connection, ""))
			assert.Equal(t, c.want, project.Namespaces[0].Database.Path.Text)
			assert.Contains(t, notes, c.note)
			if c.note == "" {
				assert.NotContains(t, notes, "main.database")
				tables := f.load().Catalog.Section(t.Context(), project.Namespaces[0], schema.Metadata)
				assert.Len(t, tables.Records, 1+strings.Count(c.want, "{")+strings.Count(c.want, "**"), tables.Diagnostics)
			}
		})
	}
}

func TestNoSecretIsCopiedOrShown(t *testing.T) {
	for _, text := range []string{
		file(old, "type: mysql, host: db, username: CANARY, password: CANARY, token: CANARY", ""),
		file(old, "type: mysql, host: 'u:CANARY@db', password: '${PASSWORD:-CANARY}', password:CANARY", ""),
		file(old, "type: postgres, password: '${A}CANARY', uri: 'postgresql://u:CANARY@db/shop'", ""),
		file(recent, "type: snowflake, account: CANARY, private_key: CANARY", "api_key: CANARY, api_key:CANARY: x"),
		file(recent, "type: duckdb, uri: 'duckdb:///md:shop?motherduck_token=CANARY'", ""),
		file(recent, "type: sqlite, uri: 'sqlite+pysqlcipher://:CANARY@/shop.db'", ""),
		file(recent, "type: sqlite, uri: 'shop.db?key=CANARY'", "mcp: ['https://u:CANARY@host', {url: CANARY}]"),
		file(old, "type: mysql, password: *CANARY", ""),
		file(old, "type: mysql, password: @CANARY", ""),
		file(old, "type: mysql, password: [CANARY]", ""),
		file(old, "type: mysql, password: CANARY, password: CANARY", ""),
		file(old, "type: mysql, password: CANARY\xff", ""),
	} {
		imported, err := newFolder(t).tryImport("agent.yml", text, agentyml.ImportOptions{})
		assert.NotContains(t, fmt.Sprintf("%+v", imported), "CANARY", text)
		for _, diagnostic := range schema.Diagnose(err) {
			assert.NotContains(t, diagnostic.Summary+diagnostic.Detail, "CANARY", text)
			assert.True(t, diagnostic.Sensitive, text)
		}
	}
}

func TestNamesBecomeValidAndUnique(t *testing.T) {
	project, notes := newFolder(t).importFile("agent.yml", `agent:
  namespace: {a-b: {type: mysql}, a_b: {type: mysql}}
  agentic_nodes:
    ../up: &entry {scoped_context: {namespace: a-b}}
    销售: *entry
    9lives: *entry
    sales: *entry
    Sales: {<<: *entry, scoped_context: {}}
`)
	assert.ElementsMatch(t, []string{"up", "subagent", "subagent_9lives", "sales", "Sales_2"}, project.SubagentNames())
	assert.Equal(t, "a_b_2", project.Subagent("sales").Namespace)
	assert.Equal(t, "unassigned", project.Subagent("Sales_2").Namespace)
	assert.Contains(t, notes, "subagents.Sales_2.namespace: Choose its namespace")
}

func TestUnusableFilesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      `no "agent:" section`,
		"- agent":                               `no "agent:" section`,
		"agent: {target: x}":                    "no connection and no subagent",
		"agent: {}\n---\nagent: {}":             "second YAML document",
		"agent: &a {b: *a}":                     "aliases expand",
		"agent: " + strings.Repeat("[", 20_000): "nested more than",
		"agent: {namespace: {}, services: {datasources: {}}}":      "mixes both generations",
		file(old, "type: mysql", "scoped_context: shop"):           "agent.yml:4: scoped_context is not a mapping",
		file(old, "type: mysql", "scoped_context: {sqls: {a: b}}"): "sqls has a list or mapping where text belongs",
		file(old, "type: mysql", "tools: a, tools: b"):             "tools is written twice",
	} {
		_, err := newFolder(t).tryImport("agent.yml", text, agentyml.ImportOptions{})
		assert.ErrorContains(t, err, want)
	}
}

func TestABrokenLineIsNotShown(t *testing.T) {
	for _, text := range []string{"agent:\n\tpassword: x\n", "agent: &a {password: x, b: *a}"} {
		_, err := agentyml.Parse("agent.yml", []byte(text))
		require.Error(t, err)
		assert.True(t, schema.Diagnose(err)[0].Sensitive, text)
	}
}
