package sqlscan

import (
	"github.com/datus/datus/schema"
)

// walker goes once through the tokens, a bracketed group at a time.
type walker struct {
	Analysis
	dialect schema.Dialect
	tokens  []item
	// ctes holds the definitions of each name in the groups that are being walked.
	ctes    map[string][]cte
	sources []source
	// blocks gives the parent of each query block, or noBlock.
	blocks []int
	// mentions is gathered only if wantsColumns is set.
	mentions     []mention
	wantsColumns bool
}

// item is a token of code.
type item struct {
	Token
	// partner is the index of the bracket that pairs with this one.
	partner int
}

// group is the state of the walk through one pair of brackets.
type group struct {
	// start is where the current query begins, and end where the group ends.
	start, end int
	// block is the query block that aliases go into, and outer the one around it.
	block, outer int
	clause       clause
	// isQuery tells the FROM of a query from that of EXTRACT(x FROM y).
	isQuery    bool
	wantsTable bool
	// branching is set while a Jinja condition chooses between tables.
	branching bool
}

type clause uint8

const (
	inOther clause = iota
	inSelect
	inFrom
	// inLateralView is Hive's, in which a comma separates the names of columns.
	inLateralView
)

const (
	noBlock = -1
	// bytesPerToken is a low guess, for sizing the list of tokens.
	bytesPerToken = 4
)

func newWalker(sql string, dialect schema.Dialect) *walker {
	w := &walker{dialect: dialect, tokens: make([]item, 0, min(len(sql)/bytesPerToken+1, 1024))}
	var open []int
	lexer := newLexer(sql, dialect)
	for token := lexer.nextCode(); token.Kind != 0; token = lexer.nextCode() {
		if token.Kind == Unterminated || token.has(opener) && len(open) == MaxNesting {
			w.Opaque = true
			break
		}
		partner := 0
		switch {
		case token.has(opener):
			open = append(open, len(w.tokens))
		case token.has(closer) && len(open) > 0:
			partner = open[len(open)-1]
			w.tokens[partner].partner = len(w.tokens)
			open = open[:len(open)-1]
		case token.Kind == Placeholder, token.Kind == Template:
			w.Placeholders = true
			w.Tables = append(w.Tables, dbtTables(token.Text)...)
		}
		w.tokens = append(w.tokens, item{token, partner})
	}
	for _, index := range open {
		w.tokens[index].partner = len(w.tokens)
	}
	return w
}

func (w *walker) run() {
	w.walk(group{end: len(w.tokens), block: w.newBlock(noBlock), outer: noBlock, isQuery: true})
	if w.dialect == schema.DialectBigQuery {
		w.dropArrayPaths()
	}
}

// at gives the zero token outside the text.
func (w *walker) at(index int) Token {
	if index < 0 || index >= len(w.tokens) {
		return Token{}
	}
	return w.tokens[index].Token
}

// after gives the index that follows a token, or the group that it opens.
func (w *walker) after(index int) int {
	if w.at(index).has(opener) {
		return w.tokens[index].partner + 1
	}
	return index + 1
}

func (w *walker) newBlock(parent int) int {
	w.blocks = append(w.blocks, parent)
	return len(w.blocks) - 1
}

// inside gives the group that the bracket at index opens, as part of an expression.
func (w *walker) inside(index int, g *group) group {
	return group{start: index + 1, end: w.tokens[index].partner, block: g.block, outer: g.block}
}

func (w *walker) walk(g group) {
	var declared []string
	for index := g.start; index < g.end; {
		switch token := &w.tokens[index]; {
		case token.key == "with" && w.atCTEs(index):
			index = w.withClause(index, &g, &declared)
		case token.key == ";":
			w.forget(declared)
			declared = nil
			index++
			g = group{start: index, end: g.end, block: w.newBlock(g.outer), outer: g.outer, isQuery: true}
		case token.Kind == Template:
			g.branching = g.branching || g.wantsTable
			g.wantsTable = g.wantsTable || g.branching && jinjaBranch.MatchString(token.Text)
			index++
		case g.wantsTable:
			index = w.tableItem(index, &g)
		case token.has(opener):
			w.walk(w.inside(index, &g))
			index = w.after(index)
		case token.key != "" && w.keyword(index, &g):
			index++
		case w.wantsColumns:
			index = w.mention(index, &g)
		default:
			index++
		}
	}
	w.forget(declared)
}

// keyword follows the clauses of a query. It reports whether the token at index
// has a part in their structure.
func (w *walker) keyword(index int, g *group) bool {
	switch key := w.tokens[index].key; key {
	case "select":
		w.beginQuery(g)
		g.clause = inSelect
	case ",":
		g.wantsTable = g.clause == inFrom
	case "lateral":
		if w.at(index+1).key == "view" {
			g.clause = inLateralView
		}
	default:
		if w.opensFrom(index, g) {
			w.beginQuery(g)
			g.clause, g.wantsTable = inFrom, true
			return true
		}
		if w.namesTable(index, g) {
			g.wantsTable = true
			return true
		}
		if !w.endsClause(index) {
			return false
		}
		g.clause, g.branching = inOther, false
		if w.tokens[index].has(setOperator) {
			g.block, g.isQuery = w.newBlock(g.outer), true
		}
	}
	return true
}

func (w *walker) beginQuery(g *group) {
	if !g.isQuery {
		g.isQuery = true
		g.block = w.newBlock(g.outer)
	}
}

// opensFrom reports whether a list of tables follows the keyword.
func (w *walker) opensFrom(index int, g *group) bool {
	previous, next := w.at(index-1), w.at(index+1)
	switch w.tokens[index].key {
	case "from":
		switch {
		case previous.key == "distinct" && w.at(index-2).isOneOf("is", "not"), previous.isOneOf("system_time"),
			next.isOneOf("first", "last") && w.at(index+2).isOneOf("over", "ignore", "respect"):
			return false
		case index == g.start:
			return !w.at(index - 2).isOneOf("trim")
		}
		return g.isQuery || w.at(g.start).has(writer)
	case "join":
		return previous.key != "for" && (next.key != "(" || g.isQuery || g.clause == inFrom)
	case "straight_join":
		return g.clause == inFrom
	case "apply":
		return previous.key == "cross" || previous.key == "outer"
	case "using":
		return w.at(g.start).has(writer) && next.key != "("
	}
	return false
}

// namesTable reports whether a single table follows the keyword.
func (w *walker) namesTable(index int, g *group) bool {
	previous, next := w.at(index-1), w.at(index+1)
	switch w.tokens[index].key {
	case "table":
		return index == g.start || previous.has(setOperator) || previous.isOneOf(",", "=>", "all", "distinct", "as")
	case "in":
		// SQLite's "x IN t".
		return w.dialect == schema.DialectSQLite && (next.isName() || next.Kind == String)
	case "pivot", "unpivot", "summarize", "describe":
		return index == g.start && w.dialect == schema.DialectDuckDB && (next.isName() || next.key == "(" || next.Kind == String)
	}
	return false
}

// endsClause reports whether the keyword ends a FROM clause or a list of columns.
// Those that can be names too are known by what follows them.
func (w *walker) endsClause(index int) bool {
	previous, next := w.at(index-1), w.at(index+1)
	switch w.tokens[index].key {
	case "where", "having", "limit", "into", "union", "intersect", "|>":
		return true
	case "except":
		return previous.key != "*"
	case "minus":
		return next.isOneOf("select", "all", "(")
	case "group", "order", "cluster", "distribute", "sort", "connect":
		return previous.key != "for" && next.isOneOf("by", "siblings")
	case "window":
		return w.at(index+2).key == "as"
	case "qualify", "returning", "set":
		return previous.endsValue() && next.key != "," && !next.isOneOf("on", "join", "left", "inner")
	case "for":
		return next.isOneOf("update", "share", "no", "key", "xml", "json")
	}
	return false
}
