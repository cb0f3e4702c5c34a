package compiler

import (
	"fmt"
	"iter"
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

// hasParentOf reports whether a column is a field of one in the set.
func (s nameSet) hasParentOf(column string) bool {
	dot := strings.LastIndexByte(column, '.')
	return dot >= 0 && s.has(column[:dot])
}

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

// ownColumns lists the columns that a rule hides in the table or in one that it
// inherits from, and those that are their fields or are computed from them.
func (h *hiddenColumns) ownColumns(table *schema.Record) nameSet {
	hidden, known := h.own[table]
	if known || len(h.rules) == 0 {
		return hidden
	}
	for _, r := range h.rules {
		last := len(r.Segments) - 1
		named := func(table *schema.Record) bool {
			return schema.Pattern{Segments: r.Segments[:last]}.Matches(table.Path, schema.AlignRight)
		}
		if named(table) || slices.ContainsFunc(h.tables.Parents(table), named) {
			hidden = append(hidden, table.Table.ColumnsMatching(r.Segments[last])...)
		}
	}
	for count := 0; count < len(hidden); {
		count = len(hidden)
		for _, column := range table.Table.Columns {
			follows := h.names(column.Generated, hidden) || h.names(column.Default, hidden) || hidden.hasParentOf(column.Name)
			if follows && !hidden.has(column.Name) {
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
	hidden := slices.Concat(h.ownColumns(table), h.inherited(h.tables.Lineage(table)))
	if len(table.Reads) == 0 {
		return hidden
	}
	for _, column := range table.Table.Columns {
		// SQLite tells a view's two columns of one name apart as "ssn" and "ssn:1".
		if name, repeated := strings.CutSuffix(strings.TrimRight(column.Name, "0123456789"), ":"); repeated && hidden.has(name) {
			hidden = append(hidden, column.Name)
		}
	}
	return hidden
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

// copiesHidden reports whether a visible column holds the values of a hidden one,
// because a chain of foreign keys leads from it to that.
func (h *hiddenColumns) copiesHidden(table *schema.Record) bool {
	type place struct {
		table  *schema.Record
		column string
	}
	seen := map[place]bool{}
	var leads func(from *schema.Record, follow func(column string) bool) bool
	leads = func(from *schema.Record, follow func(column string) bool) bool {
		for _, key := range from.Table.ForeignKeys {
			for parent, references := range h.referenced(key) {
				for i, column := range references[:min(len(references), len(key.Columns))] {
					if to := (place{parent, schema.Fold(column)}); follow(key.Columns[i]) && !seen[to] {
						seen[to] = true
						if h.ownColumns(parent).has(column) || leads(parent, nameSet{column}.has) {
							return true
						}
					}
				}
			}
		}
		return false
	}
	return leads(table, func(column string) bool { return !h.ownColumns(table).has(column) })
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
		hideFieldsInTypes(record.Table, table.Columns, hidden)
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

// hideFieldsInTypes cuts STRUCT<...> to STRUCT in each column that a hidden one is nested in.
func hideFieldsInTypes(whole *schema.Table, columns []schema.Column, hidden nameSet) {
	for _, name := range hidden {
		for parent := whole.Parent(name); parent != ""; parent = whole.Parent(parent) {
			if i := slices.IndexFunc(columns, func(column schema.Column) bool { return column.Name == parent }); i >= 0 {
				columns[i].Type, _, _ = strings.Cut(columns[i].Type, "<")
			}
		}
	}
}

func (h *hiddenColumns) referencesHidden(key schema.ForeignKey) bool {
	for parent, references := range h.referenced(key) {
		if h.ownColumns(parent).hasAny(references) {
			return true
		}
	}
	return false
}

// referenced yields the table that a key refers to, with the columns, if any
// column is hidden at all.
func (h *hiddenColumns) referenced(key schema.ForeignKey) iter.Seq2[*schema.Record, []string] {
	return func(yield func(*schema.Record, []string) bool) {
		if len(h.rules) == 0 {
			return
		}
		for _, parent := range h.tables.Resolve(key.Table) {
			references := key.References
			if len(references) == 0 {
				references = parent.Table.PrimaryKey
			}
			if !yield(parent, references) {
				return
			}
		}
	}
}
