package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/datus/datus/compiler/config"
	"github.com/datus/datus/compiler/source"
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
	for _, size := range [][2]int{{5, 3}, {100, 300}, {1000, 300}, {10000, 3}, {1, 5000}, {1, 50000}} {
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
