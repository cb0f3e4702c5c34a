package refsql

import (
	"iter"
	"strings"
)

// row is a record of a CSV file.
type row struct {
	cells []string
	// quoted says of each cell whether it was in quotes.
	quoted []bool
	line   int
	// broken is set if a quote is left open, or closed in a way that leaves the
	// end of its cell in doubt. No row follows such a one.
	broken bool
}

// rows reads CSV as a spreadsheet does. It differs from encoding/csv over text
// after a closing quote, which real files have: that package refuses it or, with
// LazyQuotes, runs on into the next cell and shifts the columns.
func rows(text string, separator byte) iter.Seq[row] {
	return func(yield func(row) bool) {
		for rest, line := text, 1; rest != ""; {
			current, length := cutRow(rest, separator)
			current.line = line
			if !yield(current) || current.broken {
				return
			}
			line += strings.Count(rest[:length], "\n")
			rest = rest[length:]
		}
	}
}

// cutRow reads the first row of text, and gives its length with its line end.
func cutRow(text string, separator byte) (row, int) {
	var current row
	for offset := 0; ; {
		cell, length, ok := cutCell(text[offset:], separator)
		current.cells, current.broken = append(current.cells, cell), !ok
		current.quoted = append(current.quoted, length > len(cell))
		if offset += length; !ok || offset == len(text) {
			return current, offset
		}
		if offset++; text[offset-1] == '\n' {
			return current, offset
		}
	}
}

func cutCell(text string, separator byte) (cell string, length int, ok bool) {
	inside, quoted := strings.CutPrefix(strings.TrimLeft(text, " "), `"`)
	if !quoted {
		length = plainLength(text, separator)
		return text[:length], length, true
	}
	end := 0
	for {
		quote := strings.IndexByte(inside[end:], '"')
		if quote < 0 {
			return "", 0, false
		}
		if end += quote; !strings.HasPrefix(inside[end:], `""`) {
			break
		}
		end += 2
	}
	cell, rest := strings.ReplaceAll(inside[:end], `""`, `"`), inside[end+1:]
	tail := rest[:plainLength(rest, separator)]
	// A quote that is missing or not doubled shows as a tail after several lines,
	// or as one with another quote in it.
	ok = !isFilled(tail) || !strings.Contains(cell, "\n") && !strings.Contains(tail, `"`)
	return cell + tail, len(text) - len(rest) + len(tail), ok
}

func plainLength(text string, separator byte) int {
	length := 0
	for length < len(text) && text[length] != separator && text[length] != '\n' {
		length++
	}
	return length
}

func isFilled(cell string) bool { return strings.TrimSpace(cell) != "" }

func (r row) cell(column int) string {
	if column == absent || column >= len(r.cells) {
		return ""
	}
	return strings.TrimSpace(r.cells[column])
}
