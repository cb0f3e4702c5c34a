package catalog

import (
	"slices"
	"strings"

	"github.com/datus/datus/schema"
)

// indexNames files each table under its own name and those of its aliases.
func (s *Section) indexNames() map[string][]*schema.Record {
	names := make(map[string][]*schema.Record, len(s.Records))
	file := func(table *schema.Record, path schema.Path) {
		name := schema.Fold(path.Name())
		if filed := names[name]; len(filed) == 0 || filed[len(filed)-1] != table {
			names[name] = append(filed, table)
		}
	}
	for _, table := range s.Records {
		file(table, table.Path)
		for _, alias := range table.Table.Aliases {
			file(table, alias)
		}
	}
	return names
}

// Named returns the tables whose name is the last segment of a name in SQL,
// whatever its qualifiers. A final star is BigQuery's wildcard table.
func (s *Section) Named(name schema.Path) []*schema.Record {
	if prefix, wild := strings.CutSuffix(name.Name(), "*"); wild {
		if pattern, err := schema.ParsePattern(schema.QuoteSegment(prefix) + "*"); err == nil {
			return s.Match(pattern)
		}
	}
	return s.names()[schema.Fold(name.Name())]
}

// Resolve returns the tables that a name in SQL may mean. There are several
// when only the session's search path would tell them apart. A dbt model's name
// means that model, as in ref(), and not the source that it is named after.
func (s *Section) Resolve(name schema.Path) []*schema.Record {
	var tables, aliased []*schema.Record
	for _, table := range s.Named(name) {
		isAlias := func(alias schema.Path) bool { return slices.EqualFunc(alias, name, strings.EqualFold) }
		byOwnName := strings.HasSuffix(name.Name(), "*") || strings.EqualFold(name.Name(), table.Path.Name())
		if slices.ContainsFunc(table.Table.Aliases, isAlias) {
			tables, aliased = append(tables, table), append(aliased, table)
		} else if byOwnName && s.qualifies(name, table.Path) {
			tables = append(tables, table)
		}
	}
	if len(name) == 1 && aliased != nil {
		return aliased
	}
	return tables
}

// qualifies reports whether the qualifiers of a name agree with a table's path.
func (s *Section) qualifies(name, path schema.Path) bool {
	qualifiers, parents := name[:len(name)-1], path[:len(path)-1]
	if len(qualifiers) == 1 && s.Dialect == schema.DialectDuckDB && parents.Name() == "main" &&
		strings.EqualFold(qualifiers[0], parents[0]) {
		return true // DuckDB takes database.table for database.main.table.
	}
	for level := range min(len(qualifiers), len(parents)) {
		qualifier := qualifiers[len(qualifiers)-1-level]
		isDefault := qualifier == "" || s.Dialect == schema.DialectSQLite && strings.EqualFold(qualifier, "main")
		if !isDefault && !strings.EqualFold(qualifier, parents[len(parents)-1-level]) {
			return false
		}
	}
	return true
}

// Lineage is all that a record reads, through any number of views.
type Lineage struct {
	// Tables has each table that may be meant. Where a name's qualifiers fit no
	// table, that is every table of that name: safety rests on this list.
	Tables []*schema.Record
	// Unknown has the names that fit no table of the catalog.
	Unknown []schema.Path
	// Through gives the view by which a table is reached, if it is not read directly.
	Through map[*schema.Record]*schema.Record
}

// Lineage follows what a record reads down to base tables.
func (s *Section) Lineage(record *schema.Record) Lineage {
	if len(record.Reads) == 0 {
		return Lineage{}
	}
	lineage := Lineage{Through: map[*schema.Record]*schema.Record{}}
	follow := func(names []schema.Path, view *schema.Record) {
		for _, name := range names {
			tables := s.Resolve(name)
			if len(tables) == 0 {
				lineage.Unknown = append(lineage.Unknown, name)
				tables = s.Named(name)
			}
			for _, table := range tables {
				if _, seen := lineage.Through[table]; !seen && table != record {
					lineage.Through[table] = view
					lineage.Tables = append(lineage.Tables, table)
				}
			}
		}
	}
	follow(record.Reads, nil)
	for i := 0; i < len(lineage.Tables); i++ { //nolint:intrange // The list grows as it is followed.
		follow(lineage.Tables[i].Reads, lineage.Tables[i])
	}
	return lineage
}

// Parents returns the base tables that show a table's rows as their own: those
// that it inherits from, or a full-text index over it.
func (s *Section) Parents(table *schema.Record) []*schema.Record { return s.parents()[table] }

func (s *Section) indexParents() map[*schema.Record][]*schema.Record {
	parents := map[*schema.Record][]*schema.Record{}
	for _, parent := range s.Records {
		if parent.Table.Type == schema.BaseTable {
			for _, child := range s.Lineage(parent).Tables {
				parents[child] = append(parents[child], parent)
			}
		}
	}
	return parents
}

// TablesOf returns the tables that a pattern ending in a column looks into.
func (s *Section) TablesOf(pattern schema.Pattern) []*schema.Record {
	if len(pattern.Segments) == 1 {
		return s.Records
	}
	return s.Match(schema.Pattern{Segments: pattern.Segments[:len(pattern.Segments)-1]})
}

// HasColumn reports whether a pattern ending in a column fits any.
func (s *Section) HasColumn(pattern schema.Pattern) bool {
	return s.columns.get(pattern.String(), func() bool {
		name := pattern.Segments[len(pattern.Segments)-1]
		return slices.ContainsFunc(s.TablesOf(pattern), func(table *schema.Record) bool { return len(table.Table.ColumnsMatching(name)) > 0 })
	})
}

type variantKey struct {
	table *schema.Record
	name  string
}

// Variant returns the named variant of a table, which derive makes on first
// use, so that the subagents that see a table alike share one record.
func (s *Section) Variant(table *schema.Record, name string, derive func() *schema.Record) *schema.Record {
	return s.variants.get(variantKey{table, name}, derive)
}
