package refsql

import (
	"errors"
	"strings"

	"github.com/datus/datus/compiler/sqlscan"
	"github.com/datus/datus/schema"
)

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
	// carried is what was said above the variables that the next query uses.
	var carried description
	for i, statement := range statements {
		around := surroundings{text: r.file.Text, next: statement.Offset, opensFile: i == 0, previousQuery: -1}
		if i > 0 && statements[i-1].IsQuery {
			around.previousQuery = statements[i-1].Offset + len(statements[i-1].SQL)
		}
		if !statement.IsQuery && !setsVariable(statement.SQL) {
			r.skipped++
			carried = description{}
			continue
		}
		about := carried
		if len(statement.Comments) > 0 {
			about = describe(statement.Comments, around)
		}
		if !statement.IsQuery {
			r.skipped++
			carried = about
			continue
		}
		carried = description{}
		origin := schema.Position{File: r.file.Name, Line: statement.Line, Column: statement.Column}
		r.queries = append(r.queries, query{about, trimLineEnds(statement.SQL, r.dialect), origin})
	}
}

func setsVariable(sql string) bool {
	word := firstWord(sql)
	return word == "declare" || word == "set" && strings.HasPrefix(strings.TrimSpace(sql[len(word):]), "@")
}
