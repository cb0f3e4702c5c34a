package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/datus/datus/compiler/config"
	"github.com/datus/datus/compiler/source"
	"github.com/datus/datus/schema"
)

const head = "package datus\nproject: name: \"acme\"\n"

// project makes datus.cue from two lines of head and the text, and further
// files from pairs of a name and what follows its package line.
func project(text string, more ...string) []source.File {
	files := []source.File{{Name: "datus.cue", Text: head + text}}
	for i := 0; i < len(more); i += 2 {
		files = append(files, source.File{Name: more[i], Text: "package datus\n" + more[i+1]})
	}
	return files
}

func load(t *testing.T, files []source.File, tags ...string) *schema.Project {
	t.Helper()
	loaded, diagnostics := config.Load(t.Context(), files, tags)
	require.False(t, diagnostics.HasErrors(), "%v", diagnostics)
	return loaded
}

func TestDefaultsAreFilledIn(t *testing.T) {
	loaded := load(t, project(`namespaces: shop: database: {type: "mysql", url_env: "URL"}`,
		"subagents/b_test.cue", `subagents: b: description: "B"`,
		"subagents/deep/_a.cue", `subagents: a: description: "A"`))

	assert.Equal(t, schema.DefaultKBDir, loaded.KBDir)
	assert.Equal(t, schema.DialectMySQL, loaded.Namespaces[0].Dialect)
	assert.Equal(t, []string{"a", "b"}, loaded.SubagentNames())
	assert.Equal(t, &schema.Subagent{
		Name: "a", Namespace: "shop", Description: "A", PromptVersion: "1.0", PromptLanguage: "en",
		At: schema.Position{File: "subagents/deep/_a.cue", Line: 2, Column: 12},
	}, loaded.Subagents[0])
}

func TestPatternsKnowWhereTheyAreWritten(t *testing.T) {
	loaded := load(t, project(`_list: ["listed"]
_one: "one"
#Base: {description: "d", scoped_context: tables: *["default"] | [...string], ...}
subagents: [string]: #Base
for name in ["looped"] {subagents: (name): scoped_context: tables: [name]}`,
		"subagents/a.cue", `import "list"
subagents: a: scoped_context: tables: list.Concat([_list, [_one, "my_\(_one)"], [for x in _list {x}]])
subagents: b: {}`))

	var places []string
	for _, subagent := range loaded.Subagents {
		places = append(places, fmt.Sprintf("%s %s:%d", subagent.Name, subagent.At, subagent.At.Column))
		for _, table := range subagent.Scope.Tables {
			places = append(places, fmt.Sprintf("- %s %s:%d", table.Text, table.At, table.At.Column))
		}
	}
	assert.Equal(t, []string{
		"a subagents/a.cue:3:12", "- listed datus.cue:3:9", "- one datus.cue:4:7", "- my_one subagents/a.cue:3:66", "- listed datus.cue:3:9",
		"b subagents/a.cue:4:12", "- default datus.cue:5:53",
		"looped datus.cue:7:36", "- looped datus.cue:7:14",
	}, places)
}

func TestTagsSetFields(t *testing.T) {
	files := project(`_env: *"dev" | "prod" @tag(env)
_options: on: *false | bool @tag(on,type=bool)
subagents: a: {
	description: *"none" | string @tag(text)
	max_turns: *1 | int @tag(turns, type=int)
	if _options.on {model: _env}
}`)
	assert.Empty(t, load(t, files).Subagents[0].Model)

	subagent := load(t, files, "env=prod", "on=true", "turns=7", `text=a="\(_env)"`).Subagents[0]
	assert.Equal(t, "prod", subagent.Model)
	assert.Equal(t, 7, subagent.MaxTurns)
	assert.Equal(t, `a="\(_env)"`, subagent.Description)
}

func TestOptionalFieldsMayConstrain(t *testing.T) {
	loaded := load(t, project(`#Base: {
	description: "A"
	model?: "big"
	max_turns?: int & <10
	prompt_language?: *"en" | "de"
	mcp?: []
	rules?: [string, ...string]
	tools?: [..."db_tools"]
}
subagents: [string]: scoped_context?: {hide_columns: ["*.ssn"], sample_rows?: 0}
subagents: a: #Base
subagents: b: {description: "B", model?: "a" | "b", rules?: [...string], mcp?: _|_, scoped_context: sample_rows?: 0}
subagents: c: {description: "C", rules?: ["r"], rules: _}
policies?: [string]: allow?: [...string]`))
	assert.Empty(t, loaded.Subagent("a").Model)
	assert.Equal(t, []string{"*.ssn"}, schema.Texts(loaded.Subagent("b").Scope.HideColumns))
	assert.Equal(t, []string{"r"}, loaded.Subagent("c").Rules)
}

func TestModestRepetitionWorks(t *testing.T) {
	subagent := load(t, project("", "a.cue", `import ("list", "strings")
_count: *2 | int
subagents: a: {description: strings.Repeat("ab", _count), rules: list.Repeat(["r"], 2), max_turns: 3 * _count}`)).Subagents[0]
	assert.Equal(t, "abab", subagent.Description)
	assert.Equal(t, []string{"r", "r"}, subagent.Rules)
	assert.Equal(t, 6, subagent.MaxTurns)
}

func TestBoundedFunctionsKeepTheirMeaning(t *testing.T) {
	loaded := load(t, project(`_words: *["a", "b"] | [...string]`, "a.cue", `import (s "strings", "path", "strconv")
let len = "-"
let list = ["c"]
#Named: {_name: string, description: s.Join([_name, for args in _words {s.Repeat(args, 2)}], len), ...}
subagents: a: #Named & {
	_name: s.Replace(s.Replace("x y", " ", len, -1), "x", "z", 1)
	rules: s.Split(s.Join(list, "") + ",d", ",")
	model: path.Join(["m", strconv.FormatFloat(1.5, "f", 2, 64)])
}`)).Subagents[0]
	assert.Equal(t, "z-y-aa-bb", loaded.Description)
	assert.Equal(t, []string{"c", "d"}, loaded.Rules)
	assert.Equal(t, "m/1.50", loaded.Model)
}

func TestLargeProjectsLoad(t *testing.T) {
	assert.Len(t, load(t, generated(1000, 3)).Subagents, 1000)
	assert.Len(t, load(t, generated(1, 5000)).Subagents[0].Scope.Tables, 5000)
}

func TestFormat(t *testing.T) {
	text, diagnostics := config.Format(source.File{Name: "a.cue", Text: "package datus\na:   [1,2] // kept"})
	assert.Empty(t, diagnostics)
	assert.Equal(t, "package datus\n\na: [1, 2] // kept\n", text)

	_, diagnostics = config.Format(source.File{Name: "a.cue", Text: "a: {"})
	assert.EqualError(t, diagnostics, "a.cue:1: this { is never closed")
}

// generated gives each subagent a file, a shared definition and literal patterns.
func generated(subagents, patterns int) []source.File {
	files := project(`namespaces: shop: database: {type: "sqlite", path: "a.db"}
#Base: {tools: *["db_tools", "context_search_tools"] | [...string], rules: ["Be brief."], ...}`)
	for i := range subagents {
		var tables strings.Builder
		count := 3
		if i%10 == 0 {
			count = patterns
		}
		for j := range count {
			fmt.Fprintf(&tables, "\"shop.table_%d_%d\",\n", i, j)
		}
		files = append(files, source.File{Name: fmt.Sprintf("subagents/s%d.cue", i), Text: fmt.Sprintf(
			"package datus\nsubagents: s%d: #Base & {\ndescription: \"Number %[1]d.\"\nscoped_context: {tables: [%s], metrics: [\"a\"], sqls: [\"b\"]}\n}\n", i, &tables)})
	}
	return files
}

func BenchmarkLoad(b *testing.B) {
	for _, size := range [][2]int{{5, 3}, {100, 300}, {1000, 300}, {10000, 3}, {1, 5000}} {
		b.Run(fmt.Sprintf("subagents=%d/patterns=%d", size[0], size[1]), func(b *testing.B) {
			files := generated(size[0], size[1])
			b.ReportAllocs()
			for b.Loop() {
				_, diagnostics := config.Load(b.Context(), files, nil)
				require.Empty(b, diagnostics)
			}
		})
	}
}
