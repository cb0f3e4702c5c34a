package render

import (
	"strings"

	"github.com/datus/datus/schema"
)

// maxColumnWidth keeps one long cell from pushing a whole column aside.
const maxColumnWidth = 48

// Columns aligns rows of cells, each row behind the prefix.
func Columns(prefix string, rows [][]string) string {
	var text strings.Builder
	for _, line := range align(rows) {
		text.WriteString(prefix + line + "\n")
	}
	return text.String()
}

func align(rows [][]string) []string {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], min(Width(Line(cell)), maxColumnWidth))
		}
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		var line strings.Builder
		for j, cell := range row {
			cell = Line(cell)
			line.WriteString(cell + strings.Repeat(" ", max(widths[j]-Width(cell), 0)+2))
		}
		lines[i] = strings.TrimRight(line.String(), " ")
	}
	return lines
}

// Records lists records by kind, path and title. A verbose style adds their bodies.
func Records(records []*schema.Record, style Style) string {
	rows := make([][]string, len(records))
	for i, record := range records {
		rows[i] = []string{string(record.Kind), record.Key().Path, record.Title}
	}
	var text strings.Builder
	for i, line := range align(rows) {
		text.WriteString("  " + line + "\n")
		if style.Verbose {
			text.WriteString(Indent("      ", records[i].Body) + "\n")
		}
	}
	return text.String()
}

// KB writes what a KB holds.
func KB(kb *schema.KB, style Style) string {
	var settings [][]string
	for _, setting := range kb.Config.Settings() {
		field := setting.Field
		for _, line := range setting.Value.Lines {
			settings, field = append(settings, []string{field, line}), ""
		}
	}
	return style.Paint(Bold, "subagent "+Line(kb.Name)) + "\n" + Columns("  ", settings) +
		"\n" + style.Paint(Bold, "prompt") + "\n" + Indent("  ", kb.Prompt) +
		"\n" + style.Paint(Bold, Count(len(kb.Records), "record")) + "\n" + Records(kb.Records, style)
}
