package sqlscan

import (
	"cmp"
	"slices"

	"github.com/datus/datus/schema"
)

// ColumnRef is a name that may be a column's.
type ColumnRef struct {
	// Table is set if the name is qualified by a table, or by the alias of one.
	Table schema.Path
	Name  string
	// Aliased is set if there is no Table, and each such mention of the name, in
	// any letter case, can mean an alias that the SQL itself defines.
	Aliased bool
}

// mention is a dotted name in an expression of a query block.
type mention struct {
	segments     schema.Path
	block, query int
	seesOutputs  bool
}

// Columns lists every name in a statement or a bare expression that may be a
// column's, sorted and without repeats. Words that only some dialects reserve
// are among them. A star names no column.
func Columns(sql string, dialect schema.Dialect) []ColumnRef {
	walker := &walker{dialect: dialect, wantsColumns: true, outputs: map[output]bool{}}
	walker.run(sql)
	aliases := walker.indexAliases()
	finder := walker.newAliasFinder(aliases)
	var columns []ColumnRef
	// unaliased holds the folded names that have a mention which no alias explains.
	unaliased := map[string]bool{}
	for _, mention := range walker.mentions {
		table, names := walker.qualify(mention, aliases)
		for _, name := range names {
			columns = append(columns, ColumnRef{Table: table, Name: name})
			if table == nil && !finder.canBeAlias(mention) {
				unaliased[schema.Fold(name)] = true
			}
		}
	}
	for i, column := range columns {
		columns[i].Aliased = column.Table == nil && !unaliased[schema.Fold(column.Name)]
	}
	compare := func(a, b ColumnRef) int {
		return cmp.Or(slices.Compare(a.Table, b.Table), cmp.Compare(a.Name, b.Name))
	}
	slices.SortFunc(columns, compare)
	return slices.CompactFunc(columns, func(a, b ColumnRef) bool { return compare(a, b) == 0 })
}

// mostQualifiers is the most segments before a column: server.db.schema.table.
const mostQualifiers = 4

// qualify finds the source that a mention begins with. Without one, any segment
// may be the column, since the others may be a table or the fields of a struct.
func (w *walker) qualify(m mention, aliases map[aliasKey]int) (table schema.Path, names []string) {
	for i, segment := range m.segments[:min(len(m.segments)-1, mostQualifiers)] {
		for block := m.block; block != noBlock; block = w.blocks[block] {
			index, found := aliases[aliasKey{block, schema.Fold(segment)}]
			if !found {
				continue
			}
			table = w.sources[index].table
			if i == 0 && table != nil {
				return table, m.segments[1:2]
			}
			if i == 0 {
				return nil, m.segments[1:]
			}
			// db.table.column names its table itself; two sources may end alike.
			if table != nil && schema.Fold(table.Name()) == schema.Fold(segment) {
				return m.segments[:i+1], m.segments[i+1 : i+2]
			}
		}
	}
	return nil, m.segments
}

// mention notes the dotted name at index, if it may hold a column, and gives the
// index after it.
func (w *walker) mention(index int, g *group) int {
	if !w.at(index).isName() || w.at(index).Text[0] == '@' {
		return index + 1
	}
	segments := schema.Path{w.at(index).Name()}
	end := index + 1
	for ; w.at(end).key == "." && w.at(end+1).isName(); end += 2 {
		segments = append(segments, w.at(end+1).Name())
	}
	switch next := w.at(end); {
	case next.key == "." && w.at(end+1).key == "*":
		return end
	case next.key == "(" && w.at(end+1).key != "+": // but for the outer join "a.x (+)"
		// DuckDB and T-SQL call methods on columns: email.lower().
		if len(segments) == 1 || w.dialect != schema.DialectDuckDB && w.dialect != schema.DialectTSQL {
			return end
		}
		segments = segments[:len(segments)-1]
	case w.isLabel(index, end, g):
		return end
	case len(segments) == 1 && w.isOutputAlias(index, g):
		if g.clause == inSelect {
			w.define(g.query, w.at(index))
		}
		return end
	}
	w.mentions = append(w.mentions, mention{segments, g.block, g.query, g.seesOutputs})
	return end
}

// isLabel reports whether the name between two indexes is that of a type, a
// window, an argument or a part of a date or document.
func (w *walker) isLabel(index, end int, g *group) bool {
	previous, next := w.at(index-1), w.at(end)
	switch {
	case previous.key == "::", previous.key == "over", previous.key == "collate", next.key == "=>":
		return true
	case previous.key == ":":
		return w.dialect == schema.DialectSnowflake
	case next.key == ":":
		return w.dialect == schema.DialectDuckDB && w.at(g.start-1).key != "["
	case w.at(g.start-2).key == "with", w.at(index).key == "top" && next.Kind == Number: // T-SQL's hints
		return true
	case next.Kind == String:
		return w.at(index).isOneOf("date", "time", "timestamp", "interval")
	}
	return index == g.start && w.at(index-2).isOneOf("extract")
}

// isOutputAlias reports whether the name at index is being given to a value.
func (w *walker) isOutputAlias(index int, g *group) bool {
	previous, next := w.at(index-1), w.at(index+1)
	switch {
	case previous.key == "as":
		return true
	case g.clause != inSelect:
		return false
	case next.key == "=":
		return w.dialect == schema.DialectTSQL && (previous.key == "," || previous.key == "select")
	}
	endsItem := index+1 == g.end || next.key == "," || next.key == "from"
	return endsItem && previous.endsValue() && !previous.isJinja() && !w.followsModifier(index)
}

// followsModifier reports whether the token at index is the first after TOP n or
// DISTINCT ON (...).
func (w *walker) followsModifier(index int) bool {
	before := index - 1
	if w.at(before).key == ")" {
		before = w.tokens[before].partner
	}
	return w.at(before-1).isOneOf("top", "on")
}
