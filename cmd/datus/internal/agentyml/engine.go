package agentyml

import (
	"strings"

	"github.com/datus/datus/schema"
)

// engine is a kind of database that Datus connects to.
type engine struct {
	// reader is how a project reads its tables.
	reader  schema.DatabaseType
	dialect schema.Dialect
	// depth is the number of parts in a table's name, catalog aside; 0 is unknown.
	depth int
	// catalog is the part that Datus puts before those, if it puts one. Where 0.2
	// counts a catalog that the database does not have, it is anyName.
	catalog string
}

const anyName = "*"

func engineNamed(name string) engine {
	direct := func(reader schema.DatabaseType) engine {
		return engine{reader: reader, dialect: reader.Dialect(), depth: reader.Depth()}
	}
	throughDBT := engine{reader: schema.DBT, depth: schema.DBT.Depth()}
	switch name {
	case "sqlite", "duckdb", "mysql", "postgres", "trino":
		return direct(schema.DatabaseType(name))
	case "postgresql":
		return direct(schema.Postgres)
	case "mariadb":
		return direct(schema.MySQL)
	case "starrocks":
		starRocks := direct(schema.MySQL)
		starRocks.catalog = "default_catalog"
		return starRocks
	case "snowflake", "bigquery":
		throughDBT.dialect, throughDBT.catalog = schema.Dialect(name), anyName
	case "mssql", "sqlserver":
		throughDBT.dialect = schema.DialectTSQL
	case "redshift", "greenplum":
		throughDBT.dialect = schema.DialectPostgres
	case "hive", "spark", "databricks":
		throughDBT.dialect, throughDBT.depth = schema.DialectHive, 0
	case "oracle", "clickzetta":
	default:
		throughDBT.depth = 0
	}
	return throughDBT
}

func typeOf(connection value) string { return strings.ToLower(connection.get("type").text()) }

func engineOf(connection value) engine {
	found := engineNamed(typeOf(connection))
	if catalog := connection.get("catalog").text(); found.reader == schema.MySQL && found.catalog != "" && plainName.MatchString(catalog) {
		found.catalog = catalog
	}
	return found
}
