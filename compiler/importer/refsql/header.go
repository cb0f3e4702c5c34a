package refsql

import (
	"slices"
	"strconv"
	"strings"

	"github.com/datus/datus/schema"
)

const (
	// separators are tried in turn; the one that gives the columns is the file's.
	separators = ",;\t|"
	// mostTitleRows is how many rows may stand above the header.
	mostTitleRows = 50
	absent        = -1
)

// header says how a sheet is laid out.
type header struct {
	separator byte
	// line is the number of the header's line.
	line                         int
	names                        []string
	sql, question, name, subject int
	// width leaves out the columns at the end that have no name.
	width int
	// notes are the columns that say more about a query.
	notes []int
}

// findHeader looks for the row that names the columns. Excel's "sep=;" line needs
// no rule of its own: it is a title row.
func (r *reader) findHeader() (header, bool) {
	var found, widest header
	for _, separator := range []byte(separators) {
		for row := range rows(r.file.Text, separator) {
			if row.line > mostTitleRows+1 || found.line > 0 && row.line >= found.line {
				break
			}
			candidate := newHeader(row, separator)
			if candidate.isComplete() {
				found = candidate
			}
			// Rows further down are data, which a message must not quote.
			if len(candidate.filled()) > 0 && len(widest.filled()) < 2 && len(candidate.filled()) > len(widest.filled()) {
				widest = candidate
			}
		}
	}
	if found.line == 0 {
		r.report(r.noHeader(widest))
		return found, false
	}
	for _, column := range []int{found.sql, found.question} {
		if slices.Contains(found.names[column+1:], found.names[column]) {
			r.report(schema.Errorf(schema.CodeDuplicate, r.line(found.line), "two columns are named %q", found.names[column]).
				WithDetail("Rename or remove the one that is not meant."))
			return found, false
		}
	}
	return found, true
}

func newHeader(row row, separator byte) header {
	h := header{separator: separator, line: row.line, names: columnNames(row.cells), width: len(row.cells)}
	for h.width > 0 && h.names[h.width-1] == "" {
		h.width--
	}
	h.sql = h.find("sql", "sql_query", "gold_sql", "query")
	h.question = h.find("question", "questions", "title", "description", "query")
	h.name, h.subject = h.find("name"), h.find("subject_tree")
	for _, name := range []string{"description", "comment", "comments", "note", "notes", "summary", "instructions", "evidence", "external_knowledge"} {
		if column := h.find(name); column != absent && column != h.question {
			h.notes = append(h.notes, column)
		}
	}
	return h
}

func columnNames(cells []string) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = strings.Join(strings.FieldsFunc(strings.ToLower(cell), func(r rune) bool { return !isAlphanumeric(r) }), "_")
	}
	return names
}

// find gives the column that has the earliest of the names.
func (h header) find(names ...string) int {
	for _, name := range names {
		if column := slices.Index(h.names, name); column != absent {
			return column
		}
	}
	return absent
}

func (h header) isComplete() bool {
	return h.sql != absent && h.question != absent && h.sql != h.question
}

func (h header) filled() []string {
	return slices.DeleteFunc(slices.Clone(h.names), func(name string) bool { return name == "" })
}

func (r *reader) noHeader(nearest header) schema.Diagnostic {
	const mostShown, longestShown = 12, 40
	var shown []string
	for i, name := range nearest.filled() {
		if i == mostShown {
			shown = append(shown, "and more")
			break
		}
		shown = append(shown, strconv.Quote(strings.ToValidUTF8(name[:min(len(name), longestShown)], "")))
	}
	has := "It has no columns."
	if len(shown) > 0 {
		has = "Its columns are " + strings.Join(shown, ", ") + "."
	}
	problem := schema.Errorf(schema.CodeSource, r.line(max(nearest.line, 1)), "the table lacks a question column or an sql column").
		WithDetail(has, `Name one "question" and one "sql" or "query" in a header row, or keep the file out of reference_sql.`)
	problem.Sensitive = true
	return problem
}
