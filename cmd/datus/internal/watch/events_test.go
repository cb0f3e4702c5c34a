package watch

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/datus/datus/cmd/datus/internal/pipeline"
)

const declarations = `package datus
project: {name: "acme", kb_dir: "queries/kbs"}
namespaces: main: {database: {type: "sqlite", path: "data/*"}, reference_sql: ["queries"]}
subagents: sales: {description: "Orders.", scoped_context: {tables: ["*"], sqls: ["*"]}}
`

// fixture is a watcher whose rounds the test runs itself. Its KBs lie inside a
// source, and its database has a write-ahead log.
type fixture struct {
	*watcher
	t *testing.T
}

func newFixture(t *testing.T) fixture {
	dir := resolved(t.TempDir())
	w, err := newWatcher(*pipeline.NewWorkspace(dir, os.Getenv), Options{})
	require.NoError(t, err)
	t.Cleanup(w.tree.close)
	f := fixture{w, t}
	f.write("datus.cue", declarations)
	f.write("queries/a.sql", "SELECT 1 FROM orders;")
	f.write("queries/kbs/notes.txt", "")
	f.write("data/shop.db", "")
	f.write("watch.log", "")
	db, err := sql.Open("sqlite", f.path("data/shop.db"))
	require.NoError(t, err)
	_, err = db.Exec("PRAGMA journal_mode=wal; CREATE TABLE orders (id)")
	require.NoError(t, err)
	require.NoError(t, db.Close())
	return f
}

func (f fixture) path(name string) string { return f.workspace.Dir.Path(name) }

func (f fixture) write(name, text string) {
	require.NoError(f.t, os.MkdirAll(filepath.Dir(f.path(name)), 0o777))
	require.NoError(f.t, os.WriteFile(f.path(name), []byte(text), 0o666))
}

func (f fixture) build() *build {
	b, _, err := f.round(f.t.Context())
	require.NoError(f.t, err)
	require.Empty(f.t, b.diagnostics)
	return b
}

func (f fixture) awaitChange() {
	select {
	case <-f.inputs.changed:
	case <-time.After(time.Minute):
		require.FailNow(f.t, "no change was seen")
	}
}

func TestOnlyInputsCountAsChanges(t *testing.T) {
	f := newFixture(t)
	b, changed, err := f.round(t.Context())
	require.NoError(t, err)
	require.Len(t, b.plan.Changes, 1)
	assert.True(t, changed.empty(), "the build's own reads")

	// The second build finds the KBs, and lists their folders.
	f.write("queries/a.sql", "SELECT 2 FROM orders;")
	f.awaitChange()
	require.Len(t, f.build().plan.Changes, 1)
	for _, name := range []string{
		"watch.log", "4913", "queries/.a.sql.swp", "queries/a.sql~", "queries/#a.sql#", "queries/a.sql___jb_tmp___",
		"data/shop.db-shm", "data/shop.db-journal",
	} {
		f.write(name, "noise")
	}
	f.write("data/shop.db-wal", "")
	require.NoError(t, os.Chmod(f.path("queries/a.sql"), 0o600))

	// Events come in order, so any that the noise raised are there once this one is.
	f.write("datus.cue", declarations)
	var all changes
	for all.paths[f.path("datus.cue")] == nil {
		f.awaitChange()
		all.merge(f.inputs.take())
	}
	assert.Len(t, all.paths, 1)
}

func TestWatchesAndInputsGoWithTheirSource(t *testing.T) {
	f := newFixture(t)
	f.build()
	f.build()
	watches, known := f.tree.notifier.WatchList(), len(f.inputs.known)

	f.write("more/deep/b.sql", "SELECT 3 FROM orders;")
	f.write("datus.cue", strings.Replace(declarations, `["queries"]`, `["queries", "more"]`, 1))
	f.build()
	assert.Contains(t, f.tree.notifier.WatchList(), f.path("more/deep"))

	f.write("datus.cue", declarations)
	f.build()
	assert.ElementsMatch(t, watches, f.tree.notifier.WatchList())
	assert.Len(t, f.inputs.known, known)
}

func TestAllIsReadAgainAfterEventsAreLost(t *testing.T) {
	f := newFixture(t)
	f.build()
	info, err := os.Stat(f.path("queries/a.sql"))
	require.NoError(t, err)
	require.NoError(t, f.tree.notifier.Remove(f.path("queries")))
	f.write("queries/a.sql", "SELECT 9 FROM orders;")
	require.NoError(t, os.Chtimes(f.path("queries/a.sql"), info.ModTime(), info.ModTime()))

	f.inputs.lose()
	assert.Len(t, f.build().plan.Changes, 1)
}
