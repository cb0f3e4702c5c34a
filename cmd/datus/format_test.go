package main

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFormat1OpensWhole(t *testing.T) {
	// Only the keys of the first release, so that later ones may add to the document.
	type shown struct {
		Name, Prompt string
		Config       struct{ Tools []string }
		Records      []struct {
			Kind, Path, Title, Body string
			Reads                   []string
		}
	}
	p := newProject(t, "testdata/format1")
	var want, got shown
	require.NoError(t, json.Unmarshal([]byte(p.read("show.json")), &want))
	require.NoError(t, json.Unmarshal([]byte(p.run("show", "support", "--json")), &got))
	require.Len(t, want.Records, 7)
	assert.Equal(t, want, got)

	assert.Contains(t, p.run("search", "support", "工单", "--limit", "1"), "ticket_count")
	assert.Contains(t, p.run("catalog", "--offline", "--verbose", "invoices"), "amount numeric(10,2) NOT NULL")

	// The snapshot still gives the KB's tables, so their rows are carried over with no database at hand.
	assert.Contains(t, p.run("apply", "--auto-approve", "--offline", "--components", "metadata"), "Records: 0 added, 0 changed, 0 removed.")
	assert.Contains(t, p.read("kb/sub_agents/support/kb.sqlite"), "Export is slow")
}
