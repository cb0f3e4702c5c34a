// Package metadata reads the tables and views of a database into records. It
// also samples their rows, has the database compile queries, and writes and
// reads snapshots.
//
// Every database is opened read-only. A source that fails or is read in part
// gives an error and no records, and no error holds a URL or a password.
package metadata

import (
	"context"
	"errors"
	"fmt"

	"github.com/datus/datus/schema"
)

// Source says where tables come from: a URL for a live type, else files.
type Source struct {
	Type  schema.DatabaseType
	Files []File
	URL   string
	// At is the declaration, for diagnostics that have no better place.
	At schema.Position
}

// Catalog is the tables of a source, sorted, and the SQL that it speaks.
type Catalog struct {
	Records []*schema.Record
	Dialect schema.Dialect
}

// engine is an open database.
type engine interface {
	// list adds every table and view to the assembly. It reads no rows of theirs.
	list(ctx context.Context, into *assembly) error
	sample(ctx context.Context, table *schema.Record, limit int) (schema.Sample, error)
	// compile gives a *BrokenSQLError if the database rejects the statement, which
	// reads the given tables.
	compile(ctx context.Context, statement string, reads []schema.Path) error
	close() error
}

func open(ctx context.Context, source Source) (engine, error) {
	if source.Type != schema.DBT && !source.Type.Live() && len(source.Files) == 0 {
		return nil, errors.New("it has no file")
	}
	switch source.Type {
	case schema.SQLite:
		return newSQLite(source.Files), nil
	case schema.DuckDB:
		return openDuckDB(ctx, source.Files)
	case schema.Postgres:
		return connectPostgres(ctx, source.URL)
	case schema.MySQL:
		return connectMySQL(ctx, source.URL)
	case schema.Trino:
		return connectTrino(ctx, source.URL)
	case schema.DBT:
		return nil, ErrNoConnection
	default:
		return nil, fmt.Errorf("unknown database type %q", source.Type)
	}
}

// Read lists the tables and views of a source. If any diagnostic is an error,
// the catalog has no records.
func Read(ctx context.Context, source Source) (Catalog, schema.Diagnostics) {
	tables := newAssembly(source)
	if err := list(ctx, source, tables); err != nil {
		return Catalog{Dialect: tables.dialect}, source.diagnose(err)
	}
	return Catalog{Records: tables.records(), Dialect: tables.dialect}, tables.warnings
}

func list(ctx context.Context, source Source, into *assembly) error {
	if source.Type == schema.DBT {
		return listDBT(ctx, source.Files, into)
	}
	database, err := open(ctx, source)
	if err != nil {
		return err
	}
	defer database.close()
	return database.list(ctx, into)
}

// diagnose places an error at the declaration, unless it has a place of its own.
func (s Source) diagnose(err error) schema.Diagnostics {
	problem, ok := errors.AsType[schema.Diagnostic](err)
	if !ok {
		problem = schema.Errorf(schema.CodeSource, s.At, "the %s database cannot be read: %v", s.Type, err)
	}
	if problem.File == "" {
		problem.Position = s.At
	}
	return schema.Diagnostics{problem}
}
