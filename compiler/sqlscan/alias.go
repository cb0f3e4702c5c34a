package sqlscan

import "github.com/datus/datus/schema"

// output is a folded name that a query gives to one of its columns.
type output struct {
	query int
	name  string
}

// mostAliasSteps bounds the search for one alias, as CTEs can read each other in
// a ring. A name that is not found by then counts as a column's.
const mostAliasSteps = 200

func (w *walker) define(query int, name Token) {
	w.outputs[output{query, schema.Fold(name.Name())}] = true
}

// defineList notes the list of a query's columns that opens at index.
func (w *walker) defineList(query, open int) {
	if !w.wantsColumns || query == 0 || w.at(open).key != "(" {
		return
	}
	for _, token := range w.tokens[open:w.tokens[open].partner] {
		if token.isName() {
			w.define(query, token.Token)
		}
	}
}

// aliasFinder follows names back through CTEs and subqueries.
type aliasFinder struct {
	*walker
	tables map[aliasKey]int
	// byBlock and byQuery list the queries that are read in a FROM clause.
	byBlock, byQuery map[int][]int
	steps            int
}

func (w *walker) newAliasFinder(tables map[aliasKey]int) *aliasFinder {
	finder := &aliasFinder{walker: w, tables: tables, byBlock: map[int][]int{}, byQuery: map[int][]int{}}
	for _, item := range w.sources {
		if item.body != 0 {
			finder.byBlock[item.block] = append(finder.byBlock[item.block], item.body)
			finder.byQuery[item.query] = append(finder.byQuery[item.query], item.body)
		}
	}
	return finder
}

// canBeAlias reports whether a mention can mean a name that the SQL defines.
func (f *aliasFinder) canBeAlias(m mention) bool {
	name := schema.Fold(m.segments.Name())
	f.steps = 0
	switch len(m.segments) {
	case 1:
		return m.seesOutputs && f.outputs[output{m.query, name}] || f.anyGives(f.byBlock[m.block], name)
	case 2:
		for block := m.block; block != noBlock; block = f.blocks[block] {
			if index, found := f.tables[aliasKey{block, schema.Fold(m.segments[0])}]; found {
				return f.sources[index].body != 0 && f.anyGives([]int{f.sources[index].body}, name)
			}
		}
	}
	return false
}

// anyGives reports whether one of the queries, or one that they read, defines the name.
func (f *aliasFinder) anyGives(queries []int, name string) bool {
	for _, query := range queries {
		if f.steps++; f.steps > mostAliasSteps {
			return false
		}
		if f.outputs[output{query, name}] || f.anyGives(f.byQuery[query], name) {
			return true
		}
	}
	return false
}
