package refsql

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/datus/datus/schema"
)

// row is a record of a CSV file.
type row struct {
	cells []string
	line  int
}

// lastRow is put after the text. If it does not come back as a row of its own,
// a quote was left open. No text file holds this byte.
const lastRow = "\x00"

// readSheet reads a CSV or TSV file with a question and a query in each row.
func (r *reader) readSheet() {
	header, found := r.findHeader()
	if !found {
		return
	}
	rows, err := readRows(r.file.Text, header, false)
	if errors.Is(err, csv.ErrBareQuote) {
		// People type SELECT "a" into a cell that has no quotes around it.
		rows, err = readRows(r.file.Text, header, true)
	}
	if failure, failed := errors.AsType[*csv.ParseError](err); failed {
		r.report(schema.Errorf(schema.CodeSyntax, r.line(failure.StartLine), "a quoted cell in this row is not closed properly").
			WithDetail(`End the cell with ", and write a quote inside it as "". If the file was cut short, restore it.`))
		return
	}
	if len(rows) == 0 {
		r.report(schema.Errorf(schema.CodeSource, r.line(header.line), "the table has no rows").
			WithDetail("If it was cut short, restore it. If its queries are meant to go, delete it."))
	}
	for i, row := range rows {
		r.readRow(header, row, i == len(rows)-1 && !strings.HasSuffix(r.file.Text, "\n"))
	}
}

// readRows gives the rows below the header, but for empty ones and its repeats.
func readRows(text string, header header, lenient bool) ([]row, error) {
	for range header.line - 1 {
		_, text, _ = strings.Cut(text, "\n")
	}
	// Empty lines stand in for the title, so that lines keep their numbers.
	reader := newRows(strings.Repeat("\n", header.line-1)+text+"\n"+lastRow, header.separator, lenient)
	var rows []row
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		current := row{cells: cells}
		current.line, _ = reader.FieldPos(0)
		switch {
		case len(cells) == 1 && cells[0] == lastRow, !slices.ContainsFunc(cells, isFilled):
		case strings.HasSuffix(cells[len(cells)-1], lastRow):
			return nil, &csv.ParseError{StartLine: current.line, Err: csv.ErrQuote}
		case !header.isRepeatedBy(current):
			rows = append(rows, current)
		}
	}
}

func isFilled(cell string) bool { return strings.TrimSpace(cell) != "" }

func (h header) isRepeatedBy(r row) bool {
	const longestName = 20
	sql := r.cell(h.sql)
	return len(sql) < longestName && columnNames([]string{sql})[0] == h.names[h.sql]
}

func (r row) cell(column int) string {
	if column == absent || column >= len(r.cells) {
		return ""
	}
	return strings.TrimSpace(r.cells[column])
}

func (r *reader) readRow(header header, row row, endsAbruptly bool) {
	at, sql := r.line(row.line), row.cell(header.sql)
	width := len(header.names)
	for header.names[width-1] == "" {
		width--
	}
	switch {
	case len(row.cells) > len(header.names) && slices.ContainsFunc(row.cells[width:], isFilled):
		r.report(schema.Errorf(schema.CodeSyntax, at, "the row has %d cells, but the header has %d", len(row.cells), width).
			WithDetail("Put double quotes around a cell that holds " + describeSeparator(header.separator) + "."))
		return
	case endsAbruptly && (sql == "" || len(row.cells) < width):
		r.report(schema.Errorf(schema.CodeSyntax, at, "the last row is incomplete").
			WithDetail("Complete or remove the row, or restore the file if it was cut short."))
		return
	case sql == "":
		r.report(schema.Warningf(schema.CodeSkipped, at, "this row has no SQL").WithDetail("Write its query, or remove the row."))
		return
	}
	question := row.cell(header.question)
	about := description{
		name: oneLine(row.cell(header.name)), subject: splitSubject(row.cell(header.subject)),
		title: bareTitle(oneLine(question)), lines: textLines(question),
	}
	for _, column := range header.notes {
		about.lines = append(about.lines, textLines(row.cell(column))...)
	}
	r.addValue(about, sql, at)
}

func describeSeparator(separator rune) string {
	if separator == '\t' {
		return "a tab"
	}
	return `"` + string(separator) + `"`
}
