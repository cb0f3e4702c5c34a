package sqlscan

import (
	"fmt"
	"strings"

	"github.com/datus/datus/schema"
)

// draft is what is known of the statement that is being read.
type draft struct {
	start, end int
	comments   []Token
	count      int
	// head is the first token other than Jinja and parentheses.
	head             Token
	last, beforeLast Token
	// headDepth counts the parentheses around the head.
	headDepth int
	// open holds the offsets of the parentheses that are not yet closed.
	open []int
	// stray is the first closing parenthesis that had no opening one.
	stray Token
	// verb is the key of the head, or of the word that follows its CTEs.
	verb string
	// satisfied is set once the statement has the query or rows that it needs.
	satisfied bool
	// blocks counts the BEGINs and CASEs that are not yet ended.
	blocks int

	writes, branches, readsInput, hasSet, hasParentheses, unknown bool
	// hasFunctions is set by Trino's WITH FUNCTION. The query is a routine for as
	// long as the body of one lasts.
	hasFunctions bool
	// named is set once the kind of object that CREATE or ALTER is about is known.
	named, isRoutine, declaring bool
}

func (d *draft) add(token Token, source *lexer) error {
	if d.head.Kind == 0 && !token.isJinja() && token.key != "(" {
		d.head, d.verb, d.headDepth = token, token.key, len(d.open)
		d.unknown = !opensStatement(token, source)
	}
	d.branches = d.branches || token.Kind == Template
	switch {
	case token.key == "(":
		if len(d.open) == MaxNesting {
			return tooDeep(token.Offset)
		}
		if d.verb == "with" && d.last.key == ")" && len(d.open) == d.headDepth {
			d.verb, d.satisfied = "select", true // the query after the CTEs is in parentheses
		}
		d.open, d.hasParentheses = append(d.open, token.Offset), true
	case token.key == ")" && len(d.open) > 0:
		d.open = d.open[:len(d.open)-1]
	case token.key == ")" && d.stray.Kind == 0:
		d.stray = token
	case token.Kind != Word || token.key == "":
	case len(d.open) <= d.headDepth:
		d.addKeyword(token, source)
	default:
		d.addNestedKeyword(token, source)
	}
	d.count++
	d.beforeLast, d.last, d.end = d.last, token, token.End()
	return nil
}

// addKeyword takes a keyword that is nested no deeper than the head.
func (d *draft) addKeyword(token Token, source *lexer) {
	if d.verb == "with" && !d.isRoutine && d.last.key != "with" && d.last.key != "," && d.last.key != "recursive" && isVerb(token) {
		d.verb = token.key
	}
	switch token.key {
	case "select", "values", "exec", "execute":
		d.satisfied = true
	case "into":
		d.writes = d.writes || !namesUnpivoted(*source)
	case "insert":
		d.writes = d.writes || d.verb == "from" // Hive's FROM t INSERT ...
	case "with":
		if d.last.key == "as" && d.head.key == "create" && !d.isRoutine {
			d.verb, d.writes = "with", true // the view's query is still to come
		}
	case "function":
		d.hasFunctions = d.hasFunctions || d.head.key == "with" && d.count == 1
	case "set":
		d.hasSet = true
	case "stdin":
		d.readsInput = d.last.key == "from"
	}
	if token.has(setOperator) && d.last.key != "*" && d.last.key != "as" {
		d.satisfied = false
	}
	d.trackRoutine(token)
	d.trackBlocks(token, source)
}

// namesUnpivoted reports whether the INTO just read is that of DuckDB's
// "UNPIVOT ... INTO NAME n VALUE v".
func namesUnpivoted(ahead lexer) bool {
	if ahead.dialect != schema.DialectDuckDB || !ahead.nextCode().isOneOf("name") {
		return false
	}
	return ahead.nextCode().Kind != Symbol && ahead.nextCode().isOneOf("value", "values")
}

func isVerb(token Token) bool {
	switch token.key {
	case "select", "values", "table", "from", "replace", "pivot", "unpivot":
		return true
	}
	return token.has(writer)
}

// addNestedKeyword takes a keyword inside parentheses.
func (d *draft) addNestedKeyword(token Token, source *lexer) {
	inCTE := d.beforeLast.key == "as" || d.beforeLast.isOneOf("materialized")
	switch {
	case token.key == "into":
		d.writes = d.writes || !namesUnpivoted(*source)
	case token.has(writer) && (d.last.key == ")" || d.last.key == "(" && inCTE):
		ahead := *source
		next := ahead.nextCode()
		d.writes = d.writes || token.key == "update" && (next.isName() || next.key == "only") ||
			token.key == "delete" && next.key == "from" && d.head.key == "with"
	case token.key == "select" && d.last.key == "(" && len(d.open) == d.headDepth+1 && !inCTE && d.verb != "from":
		d.satisfied = d.verb != "with"
	}
}

func (d *draft) trackRoutine(token Token) {
	switch {
	case d.named || d.head.key != "create" && d.head.key != "alter":
	case token.has(routine):
		d.named, d.isRoutine = true, true
	case token.key == "table", token.key == "view", token.key == "as", token.key == "on":
		d.named = true
	}
}

func (d *draft) trackBlocks(token Token, source *lexer) {
	switch token.key {
	case "declare":
		d.declaring = d.isRoutine && d.last.key == "as"
	case "begin":
		d.isRoutine = d.isRoutine || d.hasFunctions && d.verb == "with"
		if d.isRoutine {
			d.blocks++
			d.declaring = false
		}
	case "case":
		if d.last.key != "end" && d.last.key != "as" {
			d.blocks++
		}
	case "end":
		ahead := *source
		if d.blocks > 0 && (!d.isRoutine || !ahead.nextCode().isOneOf("if", "loop", "while", "repeat", "for")) {
			d.blocks--
			d.isRoutine = d.isRoutine && (d.blocks > 0 || !d.hasFunctions)
		}
	}
}

// reads reports whether the statement has the form of a query.
func (d *draft) reads(dialect schema.Dialect) bool {
	switch d.verb {
	case "select", "with", "values", "table", "from":
		return true
	case "pivot", "unpivot":
		return dialect == schema.DialectDuckDB
	}
	return false
}

func (d *draft) isQuery(dialect schema.Dialect) bool { return d.reads(dialect) && !d.writes }

// incomplete says how the statement shows that it was cut short, if it does.
// Statements that are skipped anyway are held only to what could swallow a query.
func (d *draft) incomplete(dialect schema.Dialect) error {
	switch {
	case d.branches:
		// The branches of a template need not add up to valid SQL.
		return nil
	case len(d.open) > 0 && (d.reads(dialect) || d.last.key != ")" && d.head.has(wrapper)):
		return &Error{Offset: d.open[len(d.open)-1], Message: "this parenthesis is never closed"}
	case d.isRoutine && d.blocks > 0 && dialect != schema.DialectTSQL && d.last.key != "end":
		return &Error{Offset: d.start, Message: "the body of this routine has no END"}
	case !d.reads(dialect):
		return nil
	case d.stray.Kind != 0:
		return &Error{Offset: d.stray.Offset, Message: "this parenthesis was never opened"}
	case d.endsEarly(dialect):
		return &Error{Offset: d.last.Offset, Message: fmt.Sprintf("the query ends too soon, after %q", strings.ToUpper(d.last.Text))}
	case d.verb == "with" && !d.writes && !d.last.isJinja():
		return &Error{Offset: d.start, Message: "this WITH has no query after it"}
	case d.blocks > 0:
		return &Error{Offset: d.last.Offset, Message: "the query ends too soon, inside a CASE"}
	}
	return nil
}

func (d *draft) endsEarly(dialect schema.Dialect) bool {
	switch d.last.key {
	case ",", "%":
		// DuckDB allows a comma at the end of a list, and LIMIT 10%.
		return dialect != schema.DialectDuckDB
	case "*":
		return d.beforeLast.Kind == Number || d.beforeLast.key == ")" || d.beforeLast.key == "select" && d.verb != "from"
	case "all":
		return d.beforeLast.has(setOperator)
	case "left", "right":
		return d.beforeLast.key != "as"
	}
	return d.last.has(unfinished) && (d.last.Kind == Symbol || d.beforeLast.key != "as")
}
