package refsql

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/datus/datus/compiler/sqlscan"
	"github.com/datus/datus/schema"
)

// aboutSession matches a comment such as "Switch to the sales database".
var aboutSession = regexp.MustCompile(`(?i)^(?:use|using|switch|select|choose|connect|change|set)\b(?:\s+\S+){0,4}\s+` +
	`(?:database|db|schema|warehouse|role|session|context|search.path)\W*$|^set\s?up\W*$`)

// readScript reads a .sql file, in which the comments above a query describe it.
func (r *reader) readScript() {
	statements, err := sqlscan.Split(r.file.Text, r.dialect)
	if failure, failed := errors.AsType[*sqlscan.Error](err); failed {
		r.report(r.scanProblem(failure, r.file.At(failure.Offset)))
		return
	}
	if len(statements) == 0 {
		r.report(schema.Warningf(schema.CodeSkipped, r.line(0), "the file holds no statement").
			WithDetail("If it was cut short, restore it. If its queries are meant to go, delete it."))
	}
	r.namesByFile = true
	r.queries = make([]query, 0, len(statements))
	// carried is what was said above the statements that prepare for the next query.
	var carried query
	session := session{dialect: r.dialect}
	for i, statement := range statements {
		own := r.describeStatement(statements, i)
		current := r.carry(carried, own)
		carried = query{}
		switch {
		case statement.IsQuery:
			sql := trimLineEnds(statement.SQL, r.dialect)
			r.queries = append(r.queries, query{current.description, sql, session.reads(sql), own.origin})
			continue
		case statement.Unknown:
			r.report(unknownStatement(statement.SQL, current.name, own.origin))
		case preparesSession(statement):
			carried = current
		default:
			r.reportLostName(current)
		}
		session.run(statement.SQL)
		r.skipped++
	}
	r.reportLostName(carried)
}

// describeStatement gives the place of a statement, and what its own comments say.
func (r *reader) describeStatement(statements []sqlscan.Statement, index int) query {
	statement := statements[index]
	own := query{origin: schema.Position{File: r.file.Name, Line: statement.Line, Column: statement.Column}}
	if len(statement.Comments) == 0 {
		return own
	}
	around := surroundings{
		text: r.file.Text, next: statement.Offset, opensFile: index == 0, abovePreparation: preparesSession(statement),
	}
	if index > 0 && statements[index-1].IsQuery {
		around.previousQuery = statements[index-1].Offset + len(statements[index-1].SQL)
	}
	own.description = describe(statement.Comments, around)
	if around.abovePreparation && aboutSession.MatchString(own.title) {
		own.title, own.lines = "", nil
	}
	return own
}

// carry fills in what a statement's own comments leave unsaid. The origin is that
// of the statement under the name.
func (r *reader) carry(earlier, own query) query {
	if own.name != "" {
		r.reportLostName(earlier)
	} else if earlier.name != "" {
		own.name, own.origin = earlier.name, earlier.origin
	}
	if own.subject == nil {
		own.subject = earlier.subject
	}
	if len(own.lines) == 0 {
		own.title, own.lines = earlier.title, earlier.lines
	}
	return own
}

func (r *reader) reportLostName(q query) {
	if q.name != "" {
		r.report(schema.Warningf(schema.CodeSkipped, q.origin, "the statement named %s is not a query", schema.QuoteSegment(q.name)).
			WithDetail(`Only queries are reference SQL. Move the "name:" comment to one, or remove it.`))
	}
}

// preparesSession reports whether a statement only sets up a session, a variable
// or the client for the queries after it.
func preparesSession(statement sqlscan.Statement) bool {
	if statement.IsQuery || statement.Unknown {
		return false
	}
	switch word := firstWord(statement.SQL); cmp.Or(word, statement.SQL[:1]) {
	case "use", "set", "declare", "pragma", `\`, ".", ":", "!":
		return true
	case "alter":
		return firstWord(strings.TrimLeft(statement.SQL, " \t(")[len(word):]) == "session"
	}
	return false
}
