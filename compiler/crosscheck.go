package compiler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/datus/datus/compiler/sqlscan"
	"github.com/datus/datus/schema"
)

// doubt is a record in scope that does not fit the scope's tables.
type doubt struct {
	code   schema.Code
	record *schema.Record
	// subject lists the tables or columns in question.
	subject string
}

// crossCheck compares what the build's records read with the tables that it holds.
func (b *Build) crossCheck() {
	// Against tables that are unread, every read would be a false alarm.
	if b.selections[schema.Metadata] == nil || !b.tables.declared() || !b.tables.known {
		return
	}
	resolved := len(b.Errors(schema.Metadata)) == 0
	for selected, record := range b.held {
		var outside, unknown []string
		for _, name := range record.Reads {
			switch tables := b.tables.Resolve(name); {
			case slices.ContainsFunc(tables, b.holds), readByModel(selected, record, name):
			case len(tables) > 0:
				outside = append(outside, tables[0].Key().Path)
			case !isSystemTable(name):
				unknown = append(unknown, name.String())
			}
		}
		if resolved { // Else a faulty pattern may be meant to bring those tables in.
			b.doubt(schema.CodeReadsOutsideScope, record, outside)
		}
		b.doubt(schema.CodeUnknownTable, record, unknown)
		b.doubt(schema.CodeHiddenColumn, record, b.hiddenColumnsNamed(record))
	}
}

func (b *Build) doubt(code schema.Code, record *schema.Record, subjects []string) {
	if len(subjects) > 0 {
		slices.Sort(subjects)
		b.doubts = append(b.doubts, doubt{code, record, schema.Listed(slices.Compact(subjects))})
	}
}

// readByModel reports whether a metric reads a table by way of a semantic model,
// which is in scope with it and is where the table's name is written.
func readByModel(selected *selection, metric *schema.Record, name schema.Path) bool {
	return slices.ContainsFunc(metric.Uses, func(key schema.Key) bool {
		return key.Kind == schema.KindSemanticModel && reads(selected.Find(key), name)
	})
}

func reads(record *schema.Record, name schema.Path) bool {
	return slices.ContainsFunc(record.Reads, func(read schema.Path) bool { return slices.Equal(read, name) })
}

// isSystemTable reports whether a name is an engine's own, which no catalog lists.
func isSystemTable(name schema.Path) bool {
	schemas := nameSet{"information_schema", "pg_catalog", "performance_schema", "mysql", "sys", "system", "account_usage"}
	table := schema.Fold(name.Name())
	return schemas.hasAny(name[:len(name)-1]) || slices.ContainsFunc([]string{"sqlite_", "pg_", "duckdb_", "pragma_", "__tables"},
		func(prefix string) bool { return strings.HasPrefix(table, prefix) })
}

// hiddenColumnsNamed lists the hidden columns that a record's SQL names.
func (b *Build) hiddenColumnsNamed(record *schema.Record) []string {
	if len(b.hidden.rules) == 0 || record.Code == "" {
		return nil
	}
	var named []string
	var refs []sqlscan.ColumnRef
	for _, name := range record.Reads {
		tables := b.tables.Resolve(name)
		if held := slices.IndexFunc(tables, b.holds); held >= 0 {
			tables = tables[held : held+1]
		}
		for _, table := range tables {
			hidden := b.hidden.columns(table)
			if len(hidden) > 0 && refs == nil {
				refs = sqlscan.Columns(record.Code, b.Desired.Config.Dialect)
			}
			for _, ref := range refs {
				if hidden.has(ref.Name) && hasColumn(table, ref.Name) && b.mayBeOf(ref, table, record) {
					named = append(named, table.Key().Path+"."+schema.QuoteSegment(ref.Name))
				}
			}
		}
	}
	return named
}

// mayBeOf reports whether a name in a record's SQL may be that of a column of the table.
func (b *Build) mayBeOf(ref sqlscan.ColumnRef, table, record *schema.Record) bool {
	// The SQL of a metric or a model is loose expressions, so a FROM among them binds none.
	if ref.Unbound || ref.Table == nil && len(ref.Tables) > 0 && record.Kind != schema.KindReferenceSQL {
		return true
	}
	return slices.ContainsFunc(ref.Tables, func(name schema.Path) bool {
		// A temporary table is not among the reads, and may have the columns of any.
		isRead := slices.ContainsFunc(record.Reads, func(read schema.Path) bool { return strings.EqualFold(read.Name(), name.Name()) })
		return slices.Contains(b.tables.Resolve(name), table) || !isRead && record.Kind == schema.KindReferenceSQL
	})
}

func hasColumn(table *schema.Record, name string) bool {
	return slices.ContainsFunc(table.Table.Columns, func(column schema.Column) bool { return strings.EqualFold(column.Name, name) })
}

// crossCheckDiagnostics words each doubt once, however many subagents share it.
func crossCheckDiagnostics(builds []*Build) schema.Diagnostics {
	sharers := map[doubt][]*Build{}
	for _, build := range builds {
		for _, doubt := range build.doubts {
			sharers[doubt] = append(sharers[doubt], build)
		}
	}
	diagnostics := make(schema.Diagnostics, 0, len(sharers))
	for doubt, builds := range sharers {
		diagnostics = append(diagnostics, doubt.diagnostic(builds))
	}
	return diagnostics
}

func (d doubt) diagnostic(builds []*Build) schema.Diagnostic {
	what, who := describe(d.record), subagentList(builds)
	if metric := builds[0].selections[d.record.Kind.Component()].neededBy[d.record]; metric != nil {
		what += fmt.Sprintf(" (needed by %s)", describe(metric))
	}
	switch d.code {
	case schema.CodeReadsOutsideScope:
		return schema.Warningf(d.code, d.record.Origin, "%s reads %s, outside the scope of %s", what, d.subject, who).
			WithDetail("Add what it reads to tables, or leave it out of the scope.")
	case schema.CodeUnknownTable:
		return schema.Warningf(d.code, d.record.Origin, "%s, held by %s, reads %s, which the database does not have", what, who, d.subject).
			WithDetail("Mend it, or leave it out of the scope.")
	default:
		return schema.Warningf(d.code, d.record.Origin, "%s names %s, hidden from %s", what, d.subject, who).
			WithDetail("Its text goes into the KB as it is. Mend it, or leave it out of the scope.")
	}
}

// subagentList names the builds' subagents in a sentence.
func subagentList(builds []*Build) string {
	names := make([]string, len(builds))
	for i, build := range builds {
		names[i] = build.Subagent.Name
	}
	if len(names) == 1 {
		return "subagent " + names[0]
	}
	return "subagents " + schema.Listed(names)
}
