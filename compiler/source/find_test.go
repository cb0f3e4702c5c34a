package source_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/datus/datus/compiler/source"
	"github.com/datus/datus/schema"
)

func TestFind(t *testing.T) {
	parent := source.Disk(t.TempDir())
	for name := range strings.FieldsSeq("p/q/a.sql p/q/README.md p/q/.hidden/x.sql p/q/s/B.SQL p/q/s/t/c.sql p/q/#a.sql# p/[x]/d.sql out/e.sql") {
		require.NoError(t, os.MkdirAll(filepath.Dir(parent.Path(name)), 0o777))
		require.NoError(t, os.WriteFile(parent.Path(name), nil, 0o666))
	}
	require.NoError(t, os.Symlink("..", parent.Path("p/q/s/loop")))
	require.NoError(t, os.Symlink("../out", parent.Path("p/linked")))

	for declared, want := range map[string]string{
		"./q/":        "q/a.sql() q/s/B.SQL(s) q/s/t/c.sql(s,t)",
		"q/a.sql":     "q/a.sql()",
		"q/*.sql":     "q/a.sql()",
		"q/**/*.sql":  "q/a.sql() q/s/t/c.sql(s,t)",
		"q/*/t":       "q/s/t/c.sql(s,t)",
		"[x]":         "[x]/d.sql()",
		"../out":      "../out/e.sql()",
		"link*":       "linked/e.sql(linked)",
		"q/README.md": `source "q/README.md" matches no file`,
		"q/z*":        `source "q/z*" matches no file`,
		"q/[":         `"q/[" is not a valid glob`,
		"":            `source "" matches no file`,
	} {
		entries, err := source.Find(source.Disk(parent.Path("p")), schema.Declared{Text: declared},
			func(name string) bool { return source.Extension(name) == ".sql" })
		var got []string
		for _, entry := range entries {
			got = append(got, entry.Name+"("+strings.Join(entry.Folders, ",")+")")
		}
		if err != nil {
			got = append(got, err.Error())
		}
		assert.Equal(t, want, strings.Join(got, " "), declared)
	}
}

func TestReadRefusesWhatIsNotTextOrTooLarge(t *testing.T) {
	dir := source.Disk(t.TempDir())
	require.NoError(t, os.WriteFile(dir.Path("latin1.sql"), []byte("SELECT 1;\r\n-- caf\xe9"), 0o666))
	require.NoError(t, os.WriteFile(dir.Path("huge.sql"), nil, 0o666))
	require.NoError(t, os.Truncate(dir.Path("huge.sql"), 65<<20))
	for name, want := range map[string]string{
		"latin1.sql": "latin1.sql:2: the file is not UTF-8 text",
		"huge.sql":   "huge.sql: the file is larger than 64 MiB",
	} {
		entry, err := source.Lookup(dir, name)
		require.NoError(t, err)
		_, err = source.Read(dir, entry)
		assert.EqualError(t, err, want)
	}
}
