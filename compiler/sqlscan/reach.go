package sqlscan

import "github.com/datus/datus/schema"

// mostReachSteps bounds the search for one name. Past it, any table may be meant.
const mostReachSteps = 2000

// passage says which columns each query passes on without naming them.
type passage struct {
	// selects holds the blocks that have a SELECT list. Others pass on everything.
	selects map[int]bool
	// stars holds each star of such a list, by its qualifier, which may be empty.
	stars map[aliasKey]bool
	// operands lists the queries in brackets that are the whole or a side of another.
	operands map[int][]int
}

func (p passage) passesOn(item source) bool {
	return !p.selects[item.block] || p.stars[aliasKey{item.block, ""}] || p.stars[aliasKey{item.block, item.alias}]
}

// noteStar notes the token at index if it stands for columns that it does not name.
func (w *walker) noteStar(index int, g *group) {
	token, previous := w.at(index), w.at(index-1)
	switch {
	case g.clause != inSelect:
	case token.key == "*" && previous.key == "." && w.at(index-2).isName():
		w.stars[aliasKey{g.block, schema.Fold(w.at(index - 2).Name())}] = true
	case token.key == "*" && (!previous.endsValue() || w.followsModifier(index)),
		token.isJinja(), token.isOneOf("columns") && w.at(index+1).key == "(":
		w.stars[aliasKey{g.block, ""}] = true
	}
}

// noteOperand notes the bracket at index if it may hold the rows of the group's query.
func (w *walker) noteOperand(index int, g *group) {
	previous := w.at(index - 1)
	if index == g.start || previous.has(setOperator) || previous.isOneOf("all", "distinct", "name") {
		w.operands[g.end] = append(w.operands[g.end], w.tokens[index].partner)
	}
}

// reach gathers the tables whose column one name may be.
type reach struct {
	*finder
	tables []schema.Path
	// unbound is set once the name may be of a table that the SQL does not name.
	unbound bool
	// seen holds the indexes of the sources that have been followed.
	seen  map[int]bool
	steps int
}

// addMention adds the sources that a mention can see. qualifier is the one that it
// begins with, if any.
func (r *reach) addMention(m mention, qualifier *source) {
	if qualifier != nil && r.isSelect(qualifier.body) {
		r.addQuery(qualifier.body)
		return
	}
	if m.seesOutputs {
		r.addQuery(m.query)
	}
	hasFrom := false
	for block := m.block; block != noBlock && r.step(); block = r.blocks[block] {
		for _, index := range r.byBlock[block] {
			hasFrom = true
			r.addSource(index)
		}
	}
	r.unbound = r.unbound || !hasFrom
}

// isSelect tells a subquery from a join in brackets, whose tables are in several blocks.
func (r *reach) isSelect(body int) bool {
	sources := r.byQuery[body]
	return body != 0 && len(sources) > 0 && r.selects[r.sources[sources[0]].block]
}

func (r *reach) addSource(index int) {
	if r.seen[index] || !r.step() {
		return
	}
	r.seen[index] = true
	switch item := r.sources[index]; {
	case item.table != nil:
		r.tables = append(r.tables, item.table)
	case item.body != 0:
		r.addQuery(item.body)
	case !item.harmless:
		r.unbound = true
	}
}

// addQuery adds the sources whose columns a query passes on.
func (r *reach) addQuery(query int) {
	for _, index := range r.byQuery[query] {
		if r.step() && r.passesOn(r.sources[index]) {
			r.addSource(index)
		}
	}
	for _, operand := range r.operands[query] {
		if r.step() {
			r.addQuery(operand)
		}
	}
}

// step reports whether the search is to go on.
func (r *reach) step() bool {
	r.steps++
	r.unbound = r.unbound || r.steps > mostReachSteps
	return !r.unbound
}
