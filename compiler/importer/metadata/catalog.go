package metadata

import (
	"context"
	"fmt"
	"slices"

	"github.com/datus/datus/schema"
)

// catalogQueries list a whole database. Every row starts with a text that
// identifies a table, and holds no NULL. A path is three fields, of which the
// first is ignored where paths have two segments.
type catalogQueries struct {
	// tables gives: id, path, schema.TableType, comment, a view's SQL, opaque.
	tables string
	// columns gives, in each table's order: id, name, type, not null, default, generated, comment.
	columns string
	// keys gives a column to a row, in each key's order: id, the key's name, keyKind,
	// column, the path and the column referred to. It may be empty.
	keys string
	// reads gives: id, the path of a table that it reads. It may be empty.
	reads string
	// partitions gives: id, the path of one of its partitions. It may be empty.
	partitions string
}

type keyKind string

const (
	primaryKey keyKind = "p"
	uniqueKey  keyKind = "u"
	foreignKey keyKind = "f"
)

func (r *relation) addKey(kind keyKind, key schema.ForeignKey) {
	switch kind {
	case primaryKey:
		r.PrimaryKey = key.Columns
	case uniqueKey:
		r.Unique = append(r.Unique, key.Columns)
	case foreignKey:
		r.ForeignKeys = append(r.ForeignKeys, key)
	}
}

func (r *relation) addRead(path schema.Path) { r.reads = append(r.reads, path) }

// addPartition makes each way to write a partition's name stand for its table.
func (r *relation) addPartition(path schema.Path) {
	for start := range path {
		r.Aliases = append(r.Aliases, path[start:])
	}
}

// listing is one run of an engine's catalog queries.
type listing struct {
	from   *link
	depth  int
	tables map[string]*relation
}

func (q catalogQueries) list(ctx context.Context, from *link, into *assembly) error {
	run := listing{from: from, depth: into.depth, tables: map[string]*relation{}}
	if err := run.readTables(ctx, q.tables, into); err != nil {
		return err
	}
	if err := run.readColumns(ctx, q.columns); err != nil {
		return err
	}
	if q.keys != "" {
		if err := run.readKeys(ctx, q.keys); err != nil {
			return err
		}
	}
	if err := run.readPaths(ctx, q.reads, (*relation).addRead); err != nil {
		return err
	}
	return run.readPaths(ctx, q.partitions, (*relation).addPartition)
}

func (l listing) path(fields *[3]string) schema.Path {
	return slices.Clone(fields[len(fields)-l.depth:])
}

func (l listing) readTables(ctx context.Context, query string, into *assembly) error {
	var (
		id    string
		path  [3]string
		table schema.Table
	)
	fields := []any{&id, &path[0], &path[1], &path[2], &table.Type, &table.Comment, &table.Query, &table.Opaque}
	return l.from.each(ctx, query, fields, func() {
		l.tables[id] = into.add(l.path(&path), table.Type)
		l.tables[id].Table = table
	})
}

func (l listing) readColumns(ctx context.Context, query string) error {
	var (
		id     string
		column schema.Column
	)
	fields := []any{&id, &column.Name, &column.Type, &column.NotNull, &column.Default, &column.Generated, &column.Comment}
	return l.from.each(ctx, query, fields, func() {
		if table := l.tables[id]; table != nil {
			table.Columns = append(table.Columns, column)
		}
	})
}

func (l listing) readKeys(ctx context.Context, query string) error {
	type keyID struct {
		table, name string
		kind        keyKind
	}
	var (
		id                keyID
		column, reference string
		path              [3]string
	)
	keys := map[keyID]schema.ForeignKey{}
	fields := []any{&id.table, &id.name, &id.kind, &column, &path[0], &path[1], &path[2], &reference}
	err := l.from.each(ctx, query, fields, func() {
		key := keys[id]
		keys[id] = schema.ForeignKey{Columns: append(key.Columns, column), Table: l.path(&path), References: append(key.References, reference)}
	})
	for id, key := range keys {
		if table := l.tables[id.table]; table != nil {
			table.addKey(id.kind, key)
		}
	}
	return err
}

func (l listing) readPaths(ctx context.Context, query string, add func(*relation, schema.Path)) error {
	if query == "" {
		return nil
	}
	var (
		id   string
		path [3]string
	)
	return l.from.each(ctx, query, []any{&id, &path[0], &path[1], &path[2]}, func() {
		if table := l.tables[id]; table != nil {
			add(table, l.path(&path))
		}
	})
}

// requireColumns is for servers whose information_schema leaves out, with no
// error, the columns that it cannot get. A view without any is broken; a table
// without any was read in part.
func (a *assembly) requireColumns() error {
	for _, table := range a.relations {
		switch {
		case len(table.Columns) > 0:
		case table.Type == schema.View:
			a.warnUnusable(table, "it is broken, or uses something that the role may not")
		default:
			return schema.Errorf(schema.CodeSource, a.origin, "the server lists no column of %s", table.path).
				WithDetail("The table may be damaged, closed to this role, or have been dropped just now. Mend it and try again.")
		}
	}
	return nil
}

// warnUnusable keeps a view or virtual table that the database cannot open, so
// that one forgotten view neither stops every plan nor vanishes from them.
func (a *assembly) warnUnusable(table *relation, cause string) {
	table.Opaque = true
	warning := schema.Warningf(schema.CodeSkipped, table.origin, "the columns of %s %s cannot be read: %s", table.Type, table.path, cause).
		WithDetail(fmt.Sprintf("It is listed without columns and never sampled. Mend the %s, or leave it out of the scope.", table.Type))
	warning.About = schema.Key{Kind: schema.KindTable, Path: table.path.String()}
	a.warnings = append(a.warnings, warning)
}
