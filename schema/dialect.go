package schema

// Dialect is a flavour of SQL. The empty dialect reads what most of them share.
type Dialect string

// The dialects that reference SQL may be written in.
const (
	DialectSQLite    Dialect = "sqlite"
	DialectDuckDB    Dialect = "duckdb"
	DialectPostgres  Dialect = "postgres"
	DialectMySQL     Dialect = "mysql"
	DialectTrino     Dialect = "trino"
	DialectSnowflake Dialect = "snowflake"
	DialectBigQuery  Dialect = "bigquery"
	DialectTSQL      Dialect = "tsql"
	DialectHive      Dialect = "hive"
)

// DatabaseType is a kind of source for tables.
type DatabaseType string

// The database types.
const (
	SQLite   DatabaseType = "sqlite"
	DuckDB   DatabaseType = "duckdb"
	Postgres DatabaseType = "postgres"
	MySQL    DatabaseType = "mysql"
	Trino    DatabaseType = "trino"
	DBT      DatabaseType = "dbt"
)

// Live reports whether the database is a server, reached through a URL.
func (t DatabaseType) Live() bool { return t == Postgres || t == MySQL || t == Trino }

// Depth is the number of segments in the path of a table.
func (t DatabaseType) Depth() int {
	if t == SQLite || t == MySQL {
		return 2
	}
	return 3
}

// Dialect is the SQL that the database speaks. It is empty for dbt, whose
// manifest names the warehouse.
func (t DatabaseType) Dialect() Dialect {
	if t == DBT {
		return ""
	}
	return Dialect(t)
}
