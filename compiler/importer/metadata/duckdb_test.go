//go:build duckdb

package metadata

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/datus/datus/schema"
)

func createDuckDB(t *testing.T, name, script string) File {
	t.Helper()
	built := filepath.Join(t.TempDir(), "built.duckdb")
	writer, err := sql.Open("duckdb", built+"?autoinstall_known_extensions=false")
	require.NoError(t, err)
	_, err = writer.Exec(script)
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	file := File{Name: "data/" + name, Path: filepath.Join(filepath.Dir(built), name)}
	require.NoError(t, os.Rename(built, file.Path))
	return file
}

func TestDuckDB(t *testing.T) {
	secrets := writeFile(t, "secrets.csv", "a\n"+canary)
	shop := createDuckDB(t, "shop.duckdb", `
		CREATE TABLE customers (id INT PRIMARY KEY, email TEXT NOT NULL UNIQUE, vip BOOL DEFAULT true, tags TEXT[], "twice it" INT AS (id * 2));
		COMMENT ON TABLE customers IS 'People.'; COMMENT ON COLUMN customers.email IS 'For receipts.';
		INSERT INTO customers (id, email, tags) VALUES (10, 'b@x', ['a']), (9, repeat('é', 300), NULL);
		CREATE TABLE orders (customer INT REFERENCES customers (id));
		CREATE SCHEMA mart; CREATE TABLE mart.orders (id INT);
		CREATE VIEW mart.joined AS SELECT email FROM customers, mart.orders;
		CREATE MACRO peek() AS (SELECT min(email) FROM customers);
		CREATE VIEW by_macro AS SELECT peek() AS email;
		CREATE VIEW by_file AS SELECT * FROM read_csv('`+secrets.Path+`');`)
	before := content(t, shop)
	source := filesOf(schema.DuckDB, shop, createDuckDB(t, "it's ?#.duckdb", "CREATE TABLE other (a INT)"))

	found := mustRead(t, source)
	assert.Len(t, found, 7)
	assert.Equal(t, `-- People.
CREATE TABLE shop.main.customers (
  id INTEGER NOT NULL
  email VARCHAR NOT NULL -- For receipts.
  vip BOOLEAN DEFAULT CAST('t' AS BOOLEAN)
  tags VARCHAR[]
  "twice it" INTEGER GENERATED ALWAYS AS (CAST((id * 2) AS INTEGER))
  PRIMARY KEY (id)
  UNIQUE (email)
)`, found["shop.main.customers"].Body)
	assert.Contains(t, found["shop.main.orders"].Body, "FOREIGN KEY (customer) REFERENCES shop.main.customers (id)")
	assert.Equal(t, []string{"shop.main.customers", "shop.mart.orders"}, found.reads("shop.mart.joined"))
	for path, record := range found {
		assert.Equal(t, strings.Contains(path, ".by_"), record.Table.Opaque, path)
	}

	session := mustConnect(t, source)
	assertBroken(t, session, "SELECT gone FROM customers", `"gone" not found`)
	assertBroken(t, session, "SELECT * FROM read_csv('"+secrets.Path+"')", "disabled by configuration")
	assertBroken(t, session, "SELECT * FROM by_file", "disabled by configuration")
	assertBroken(t, session, "PIVOT customers ON ON email", "syntax error")
	require.NoError(t, check(t, session, "PIVOT customers ON email USING count(*)"))
	require.NoError(t, check(t, session, "SELECT error('ran') FROM customers, other, mart.orders, shop.mart.joined; SELECT 2"))
	assert.Equal(t, [][]string{{"9", strings.Repeat("é", 200) + "…", "NULL"}, {"10", "b@x", "[a]"}},
		sampleOf(t, session, found["shop.main.customers"], 5, "vip", "twice it"))
	require.NoError(t, session.Close())
	assert.Equal(t, before, content(t, shop))

	for i, file := range []File{
		writeFile(t, "x.duckdb", ""), writeFile(t, "x.duckdb", before[:20000]), writeFile(t, "x.duckdb", before[:len(before)-300000]), secrets,
		sqliteOf(t, "x.db", "CREATE TABLE t (a)").Files[0], createDuckDB(t, "x.duckdb", "SELECT 1"),
	} {
		t.Log("damaged file", i)
		problem := mustFail(t, filesOf(schema.DuckDB, file))
		assert.Equal(t, file.Name, problem.File)
		assert.NotContains(t, problem.Summary, file.Path)
	}
}

func TestCorpusDuckDB(t *testing.T) {
	found := mustRead(t, filesOf(schema.DuckDB, corpusFile(t, "datus-demo/duck.db")))
	assert.Equal(t, census{tables: 4, columns: 12}, count(found))
	for path := range found {
		assert.Contains(t, path, "duck.mf_demo.")
	}
}
