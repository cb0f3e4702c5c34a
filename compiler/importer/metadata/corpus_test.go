package metadata

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/datus/datus/compiler/importer/metadata/dbtest"
	"github.com/datus/datus/schema"
)

func corpusFile(t testing.TB, name string) File {
	t.Helper()
	corpus := os.Getenv("DATUS_CORPUS")
	if corpus == "" {
		t.Skip("DATUS_CORPUS is not set")
	}
	return File{Name: name, Path: filepath.Join(corpus, name)}
}

// census counts the columns of tables only.
type census struct{ tables, views, columns, foreignColumns int }

func count(found tables) (total census) {
	for _, record := range found {
		if record.Table.Type != schema.BaseTable {
			total.views++
			continue
		}
		total.tables++
		total.columns += len(record.Table.Columns)
		for _, key := range record.Table.ForeignKeys {
			total.foreignColumns += len(key.Columns)
		}
	}
	return total
}

// assertTables also requires that every view reads tables that exist.
func assertTables(t *testing.T, found tables, tables, views int) {
	t.Helper()
	assert.Equal(t, []int{tables, views}, []int{count(found).tables, count(found).views})
	for path, record := range found {
		if record.Table.Type != schema.BaseTable {
			assert.NotEmpty(t, record.Reads, path)
			assert.False(t, record.Table.Opaque, path)
			assert.Subset(t, found.paths(), found.reads(path))
		}
	}
}

func TestCorpusSQLite(t *testing.T) {
	chinook := mustRead(t, filesOf(schema.SQLite, corpusFile(t, "chinook-analytics/chinook.db")))
	assert.Equal(t, census{tables: 11, columns: 64, foreignColumns: 11}, count(chinook))
	sakila := mustRead(t, filesOf(schema.SQLite, corpusFile(t, "sakila-schemas/sqlite-sakila-schema.sql")))
	assert.Equal(t, census{tables: 16, views: 5, columns: 89, foreignColumns: 22}, count(sakila))
	assertTables(t, sakila, 16, 5)
}

func TestCorpusPostgres(t *testing.T) {
	sakila := content(t, corpusFile(t, "sakila-schemas/postgres-sakila-schema.sql"))
	server := dbtest.Postgres(t)
	assertTables(t, mustRead(t, urlOf(schema.Postgres, server.Create(t, "sakila", sakila))), 21, 7)
	for name, tables := range map[string]int{"broker": 4, "car_dealership": 7, "derm_treatment": 8, "ewallet": 9} {
		url := server.Create(t, name, content(t, corpusFile(t, "defog-schemas/"+name+".sql")))
		assertTables(t, mustRead(t, urlOf(schema.Postgres, url)), tables, 0)
	}
}

func TestCorpusMariaDB(t *testing.T) {
	sakila := content(t, corpusFile(t, "sakila-schemas/mysql-sakila-schema.sql"))
	server := dbtest.MariaDB(t)
	server.Exec(t, "", sakila)
	assertTables(t, mustRead(t, urlOf(schema.MySQL, server.URL("sakila"))), 16, 7)
}

func TestCorpusDBT(t *testing.T) {
	found := mustRead(t, filesOf(schema.DBT, corpusFile(t, "jaffle-artifacts/manifest.json"), corpusFile(t, "jaffle-artifacts/catalog.json")))
	// 13 models, of which 6 are views, and 6 seeds, each of which is also a source.
	assertTables(t, found, 13, 6)
	assert.Equal(t, []schema.Path{{"raw_orders"}, {"ecom", "raw_orders"}}, found["demo.raw.raw_orders"].Table.Aliases)
	assert.Contains(t, found["demo.public.orders"].Body, "FOREIGN KEY (customer_id) REFERENCES demo.public.stg_customers (customer_id)")
}
