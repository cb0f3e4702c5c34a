//go:build duckdb

package metadata

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/datus/datus/compiler/sqlscan"
	"github.com/datus/datus/schema"
)

// duckdbEngine is an instance in memory with each file attached under its stem.
type duckdbEngine struct {
	*link
	files []File
}

func openDuckDB(ctx context.Context, files []File) (engine, error) {
	connector, err := duckdb.NewConnector("?autoinstall_known_extensions=false&autoload_known_extensions=false&allow_community_extensions=false", nil)
	if err != nil {
		return nil, err
	}
	connection, err := dial(ctx, connector, defaultTimeouts())
	if err != nil {
		return nil, err
	}
	database := &duckdbEngine{link: connection, files: files}
	if err := database.attach(ctx); err != nil {
		database.close()
		return nil, err
	}
	return database, nil
}

// attach opens the files, and then closes the way to any other.
func (e *duckdbEngine) attach(ctx context.Context) error {
	if err := e.exec(ctx, "SET temp_directory = ''"); err != nil {
		return err
	}
	var searchPath []string
	for _, file := range e.files {
		if err := e.attachFile(ctx, file); err != nil {
			return err
		}
		searchPath = append(searchPath, enclose(`"`, file.stem())+".main")
	}
	return e.exec(ctx, "SET search_path = "+enclose("'", strings.Join(searchPath, ",")),
		"SET enable_external_access = false", "SET lock_configuration = true")
}

func (e *duckdbEngine) attachFile(ctx context.Context, file File) error {
	size, err := file.size()
	if err != nil {
		return err
	}
	absolute, err := filepath.Abs(file.Path)
	if err != nil {
		return err
	}
	var used int64
	err = e.exec(ctx, "ATTACH "+enclose("'", absolute)+" AS "+enclose(`"`, file.stem())+" (TYPE duckdb, READ_ONLY)")
	if err == nil {
		err = e.one(ctx, "SELECT used_blocks * block_size FROM pragma_database_size() WHERE database_name = "+enclose("'", file.stem()), &used)
	}
	if err != nil {
		return file.unreadable(strings.ReplaceAll(firstLine(err), absolute, file.Name))
	}
	// DuckDB misses lost blocks until it needs them.
	if size < used {
		return file.unreadable("the file is cut short")
	}
	return nil
}

// firstLine leaves out the excerpt of the statement that follows DuckDB's message.
func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

const (
	// A macro may read any table.
	duckdbTables = `
		SELECT table_oid::VARCHAR, database_name, schema_name, table_name, 'table', coalesce(comment, ''), '', false
		FROM system.main.duckdb_tables() WHERE NOT internal
		UNION ALL
		SELECT view_oid::VARCHAR, database_name, schema_name, view_name, 'view', coalesce(comment, ''), sql, EXISTS (
			SELECT 1 FROM system.main.duckdb_functions() f
			WHERE NOT f.internal AND contains(lower(replace(v.sql, '"', '')), lower(replace(f.function_name, '"', '')) || '('))
		FROM system.main.duckdb_views() v WHERE NOT internal`

	// Only the table's SQL tells a generated column from one with a default.
	duckdbColumns = `
		SELECT id, column_name, data_type, NOT is_nullable, if(computed, '', expression), if(computed, expression, ''), remark FROM (
			SELECT c.table_oid::VARCHAR AS id, column_name, column_index, data_type, is_nullable,
				coalesce(column_default, '') AS expression, coalesce(c.comment, '') AS remark,
				coalesce(starts_with(column_default, 'CAST(') AND contains(replace(t.sql, '"', ''),
					replace(column_name || ' ' || data_type, '"', '') || ' GENERATED ALWAYS AS('), false) AS computed
			FROM system.main.duckdb_columns() c LEFT JOIN system.main.duckdb_tables() t ON t.table_oid = c.table_oid
			WHERE NOT c.internal
		) ORDER BY column_index`

	// A foreign key cannot leave its schema.
	duckdbKeys = `
		SELECT table_oid::VARCHAR, constraint_index::VARCHAR, lower(constraint_type[1]), constraint_column_names[position],
			database_name, schema_name, coalesce(referenced_table, ''), coalesce(referenced_column_names[position], '')
		FROM (SELECT *, generate_subscripts(constraint_column_names, 1) AS position FROM system.main.duckdb_constraints())
		WHERE constraint_type IN ('PRIMARY KEY', 'UNIQUE', 'FOREIGN KEY') ORDER BY position`
)

func (e *duckdbEngine) list(ctx context.Context, into *assembly) error {
	// A macro in a file would otherwise stand in for the built-in function of its name.
	if err := e.exec(ctx, "USE memory"); err != nil {
		return err
	}
	if err := (catalogQueries{tables: duckdbTables, columns: duckdbColumns, keys: duckdbKeys}).list(ctx, e.link, into); err != nil {
		return err
	}
	known := map[string]bool{}
	for _, table := range into.relations {
		known[foldPath(table.path)] = true
		table.Query = viewQuery(table.Query, into.dialect)
	}
	for _, file := range e.files {
		found := false
		for _, table := range into.relations {
			if table.path[0] == file.stem() {
				table.origin, found = file.position(), true
			}
		}
		if !found {
			return file.withoutTables()
		}
	}
	into.scanViews(func(view, read schema.Path) schema.Path {
		// A name is sought beside the view and then in main. Two parts may also be a database and a table.
		candidates := []schema.Path{withinOwnSchema(view, read), {view[0], "main", read.Name()}}
		if len(read) > 1 {
			candidates[1][0] = read[0]
		}
		return candidates[max(0, slices.IndexFunc(candidates, func(path schema.Path) bool { return known[foldPath(path)] }))]
	})
	return nil
}

func (e *duckdbEngine) sample(ctx context.Context, table *schema.Record, limit int) (schema.Sample, error) {
	sample, err := sampler{quote: `"`, prefix: func(column, _ string) string {
		return fmt.Sprintf("left(%s::VARCHAR, %d)", column, fetchedLength)
	}}.fetch(ctx, e.link, table.Path, table.Table, limit)
	if failure, ok := errors.AsType[*duckdb.Error](err); ok {
		// What follows the kind of error may quote a value.
		kind, _, _ := strings.Cut(failure.Msg, ":")
		return schema.Sample{}, fmt.Errorf("the database answered with a %s", kind)
	}
	return sample, err
}

// compile uses the driver's Prepare, which refuses several statements. Its
// PrepareContext would run all but the last.
func (e *duckdbEngine) compile(ctx context.Context, statement string, _ []schema.Path) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return e.conn.Raw(func(conn any) error {
		prepared, err := conn.(driver.Conn).Prepare(statement)
		if err == nil {
			return prepared.Close()
		}
		if _, rejected := errors.AsType[*duckdb.Error](err); !rejected && hasPivot(statement) {
			return nil
		}
		return &BrokenSQLError{Message: firstLine(err)}
	})
}

// hasPivot finds the statements that DuckDB turns into several, of which the
// first reads the rows that become columns. Only their syntax can be checked.
func hasPivot(statement string) bool {
	for token := range sqlscan.Tokens(statement, schema.DialectDuckDB) {
		if token.Is("pivot") {
			return true
		}
	}
	return false
}
