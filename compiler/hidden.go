package compiler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/datus/datus/compiler/catalog"
	"github.com/datus/datus/compiler/sqlscan"
	"github.com/datus/datus/schema"
)

// hiddenColumns is what one subagent's hide_columns keeps from it.
type hiddenColumns struct {
	tables *catalog.Section
	rules  []*rule
	own    map[*schema.Record]nameSet
}

// nameSet is a short list of column names, compared ignoring case.
type nameSet []string

func (s nameSet) has(name string) bool {
	return slices.ContainsFunc(s, func(member string) bool { return strings.EqualFold(member, name) })
}

func (s nameSet) hasAny(names []string) bool { return slices.ContainsFunc(names, s.has) }

// hide resolves the subagent's hide_columns. No fault in them is tolerated.
func (b *Build) hide() {
	b.hidden = &hiddenColumns{tables: b.tables.Section, own: map[*schema.Record]nameSet{}}
	for _, declared := range b.Subagent.Scope.HideColumns {
		r, fault := parseRule(declared, schema.Metadata, b.tables.depth()+1)
		switch {
		case fault != nil:
			b.Findings = append(b.Findings, *fault)
		case r.Exclude:
			b.Findings = append(b.Findings, Finding{
				Diagnostic: schema.Errorf(schema.CodeInvalid, r.At, "invalid pattern %q: hide_columns takes no exclusions", r.Text).
					WithDetail(`List the columns to hide, without "!".`),
				Component: schema.Metadata, Pattern: r.Text,
			})
		case b.tables.HasColumn(r.Pattern):
			b.hidden.rules = append(b.hidden.rules, r)
		case b.tables.known:
			missing := b.tables.missing(r, "column", b.tables.NearestColumns)
			if r.HasWildcard() {
				missing.Severity = schema.Warning
			}
			b.Findings = append(b.Findings, missing)
		}
	}
}

// ownColumns lists the table's columns that a rule hides, and those that are
// computed from them.
func (h *hiddenColumns) ownColumns(table *schema.Record) nameSet {
	hidden, known := h.own[table]
	if known || len(h.rules) == 0 {
		return hidden
	}
	for _, r := range h.rules {
		last := len(r.Segments) - 1
		if !(schema.Pattern{Segments: r.Segments[:last]}).Matches(table.Path, schema.AlignRight) {
			continue
		}
		for i := range table.Table.Columns {
			if name := table.Table.Columns[i].Name; r.Segments[last].Matches(name) {
				hidden = append(hidden, name)
			}
		}
	}
	for count := 0; count < len(hidden); {
		count = len(hidden)
		for _, column := range table.Table.Columns {
			if (h.names(column.Generated, hidden) || h.names(column.Default, hidden)) && !hidden.has(column.Name) {
				hidden = append(hidden, column.Name)
			}
		}
	}
	h.own[table] = hidden
	return hidden
}

// inherited lists the hidden columns of the tables that a view reads.
func (h *hiddenColumns) inherited(lineage catalog.Lineage) nameSet {
	var hidden nameSet
	for _, table := range lineage.Tables {
		hidden = append(hidden, h.ownColumns(table)...)
	}
	return hidden
}

// columns lists the names that a table must not show. A view passes on the
// columns of what it reads, so it loses those of the same name as well.
func (h *hiddenColumns) columns(table *schema.Record) nameSet {
	if len(h.rules) == 0 {
		return nil
	}
	return slices.Concat(h.ownColumns(table), h.inherited(h.tables.Lineage(table)))
}

// names reports whether SQL names one of the columns.
func (h *hiddenColumns) names(sql string, columns nameSet) bool {
	return sql != "" && len(columns) > 0 &&
		slices.ContainsFunc(sqlscan.Columns(sql, h.tables.Dialect), func(ref sqlscan.ColumnRef) bool { return columns.has(ref.Name) })
}

// maySample reports whether a table's rows are sure to show nothing hidden.
func (h *hiddenColumns) maySample(table *schema.Record) bool {
	lineage := h.tables.Lineage(table)
	unsafe := func(table *schema.Record) bool { return table.Table.Opaque || h.copiesHidden(table) }
	return !unsafe(table) && !slices.ContainsFunc(lineage.Tables, unsafe) &&
		len(lineage.Unknown) == 0 && len(h.inherited(lineage)) == 0
}

// copiesHidden reports whether a visible column is a foreign key to a hidden one,
// and so holds the same values.
func (h *hiddenColumns) copiesHidden(table *schema.Record) bool {
	visible := func(column string) bool { return !h.ownColumns(table).has(column) }
	return slices.ContainsFunc(table.Table.ForeignKeys, func(key schema.ForeignKey) bool {
		return h.referencesHidden(key) && slices.ContainsFunc(key.Columns, visible)
	})
}

// redact gives the table as the subagent may see it.
func (h *hiddenColumns) redact(record *schema.Record, sampled bool) *schema.Record {
	hidden := h.columns(record)
	unsampled := sampled && !h.maySample(record)
	var droppedKeys []int
	for i, key := range record.Table.ForeignKeys {
		if hidden.hasAny(key.Columns) || h.referencesHidden(key) {
			droppedKeys = append(droppedKeys, i)
		}
	}
	if len(hidden) == 0 && len(droppedKeys) == 0 && !unsampled {
		return record
	}
	return h.tables.Variant(record, fmt.Sprintf("%q %v %v", hidden, droppedKeys, unsampled), func() *schema.Record {
		table := *record.Table
		table.Unsampled = unsampled
		table.Columns = slices.DeleteFunc(slices.Clone(table.Columns), func(column schema.Column) bool { return hidden.has(column.Name) })
		table.Unique = slices.DeleteFunc(slices.Clone(table.Unique), hidden.hasAny)
		table.ForeignKeys = slices.Clone(table.ForeignKeys)
		for _, i := range slices.Backward(droppedKeys) {
			table.ForeignKeys = slices.Delete(table.ForeignKeys, i, i+1)
		}
		if hidden.hasAny(table.PrimaryKey) {
			table.PrimaryKey = nil
		}
		if len(table.Columns) < len(record.Table.Columns) || h.names(table.Query, hidden) {
			table.Query = ""
		}
		return schema.NewTableRecord(record.Path, &table, record.Reads, record.Origin)
	})
}

func (h *hiddenColumns) referencesHidden(key schema.ForeignKey) bool {
	return len(h.rules) > 0 && slices.ContainsFunc(h.tables.Resolve(key.Table), func(parent *schema.Record) bool {
		hidden := h.ownColumns(parent)
		return hidden.hasAny(key.References) || len(key.References) == 0 && hidden.hasAny(parent.Table.PrimaryKey)
	})
}
