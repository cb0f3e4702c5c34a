package metadata

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/datus/datus/compiler/sqlscan"
	"github.com/datus/datus/schema"
)

// canary stands for a password or a row: it must be in no message.
const canary = "CANARY"

func writeFile(t testing.TB, name, content string) File {
	t.Helper()
	file := File{Name: "data/" + name, Path: filepath.Join(t.TempDir(), name)}
	require.NoError(t, os.WriteFile(file.Path, []byte(content), 0o600))
	return file
}

func content(t testing.TB, file File) string {
	t.Helper()
	data, err := os.ReadFile(file.Path)
	require.NoError(t, err)
	return string(data)
}

func filesOf(databaseType schema.DatabaseType, files ...File) Source {
	return Source{Type: databaseType, Files: files, At: schema.Position{File: "datus.cue", Line: 3}}
}

func urlOf(databaseType schema.DatabaseType, url string) Source {
	source := filesOf(databaseType)
	source.URL = url
	return source
}

// tables holds records by their printed paths.
type tables map[string]*schema.Record

func index(catalog Catalog) tables {
	found := tables{}
	for _, record := range catalog.Records {
		found[record.Path.String()] = record
	}
	return found
}

func (ts tables) bodies() map[string]string {
	bodies := map[string]string{}
	for path, record := range ts {
		bodies[path] = record.Body
	}
	return bodies
}

func (ts tables) paths() (paths []string) {
	for path := range ts {
		paths = append(paths, path)
	}
	return paths
}

func (ts tables) reads(path string) (reads []string) {
	for _, read := range ts[path].Reads {
		reads = append(reads, read.String())
	}
	return reads
}

// mustRead also checks that what it read comes back whole from a snapshot.
func mustRead(t testing.TB, source Source) tables {
	t.Helper()
	catalog, problems := Read(t.Context(), source)
	require.Empty(t, problems)
	requireRoundTrip(t, source.Type, catalog.Records)
	return index(catalog)
}

// mustFail requires one error, with a place, that quotes no canary.
func mustFail(t testing.TB, source Source) schema.Diagnostic {
	t.Helper()
	catalog, problems := Read(t.Context(), source)
	require.Len(t, problems, 1)
	require.True(t, problems.HasErrors(), problems)
	assert.Empty(t, catalog.Records)
	assert.NotEmpty(t, problems[0].File)
	assert.NotContains(t, problems[0].Summary+problems[0].Detail, canary)
	return problems[0]
}

func mustConnect(t testing.TB, source Source) *Session {
	t.Helper()
	session, err := Connect(t.Context(), source)
	require.NoError(t, err)
	t.Cleanup(func() { session.Close() })
	return session
}

// sampleOf gives a table's rows, with "NULL" for NULL, without the hidden columns.
func sampleOf(t testing.TB, session *Session, record *schema.Record, limit int, hidden ...string) (rows [][]string) {
	t.Helper()
	table := *record.Table
	table.Columns = slices.DeleteFunc(slices.Clone(table.Columns), func(column schema.Column) bool { return slices.Contains(hidden, column.Name) })
	sample, err := session.Sample(t.Context(), schema.NewTableRecord(record.Path, &table, nil, record.Origin), limit)
	require.NoError(t, err)
	require.Len(t, sample.Columns, len(table.Columns))
	for _, values := range sample.Rows {
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = *cmp.Or(value, new("NULL"))
		}
		rows = append(rows, row)
	}
	return rows
}

func check(t testing.TB, session *Session, sql string) error {
	t.Helper()
	reads := sqlscan.Analyze(sql, session.dialect).Tables
	return session.Check(t.Context(), &schema.Record{Code: sql, Attributes: schema.Attributes{Reads: reads}})
}

func assertBroken(t testing.TB, session *Session, sql, message string) {
	t.Helper()
	var broken *BrokenSQLError
	if assert.ErrorAs(t, check(t, session, sql), &broken, sql) {
		assert.Contains(t, broken.Message, message)
	}
}
