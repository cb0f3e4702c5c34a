package metrics

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/datus/datus/compiler/sqlscan"
	"github.com/datus/datus/schema"
)

var jinja = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}`)

// facts is a part of a record's body, with the SQL that it shows and the tables
// that this reads. Keeping them together keeps the three in step.
type facts struct {
	lines []line
	code  []string
	reads []schema.Path
}

// line is a line of a body. Its parts are put together only once, by text.
type line struct {
	depth        int
	label, value string
}

func (l line) compare(other line) int {
	return cmp.Or(l.depth-other.depth, strings.Compare(l.label, other.label), strings.Compare(l.value, other.value))
}

// text writes the lines out.
func (f *facts) text() string {
	const indent, separator = "  ", ": "
	size := 0
	for _, l := range f.lines {
		size += l.depth*len(indent) + len(l.label) + len(separator) + len(l.value) + 1
	}
	var text strings.Builder
	text.Grow(size)
	for i, l := range f.lines {
		if i > 0 {
			text.WriteByte('\n')
		}
		text.WriteString(strings.Repeat(indent, l.depth))
		text.WriteString(l.label)
		if l.label != "" && l.value != "" {
			text.WriteString(separator)
		}
		text.WriteString(l.value)
	}
	return text.String()
}

// add states a fact, unless it is empty. Its further lines are indented, so no
// text can pass for a fact of its own.
func (f *facts) add(label, value string) {
	next := line{label: label}
	for text := range strings.Lines(value) {
		if next.value = strings.TrimSpace(text); next.value != "" {
			f.lines = append(f.lines, next)
			next = line{depth: 1}
		}
	}
}

// addSQL states an expression.
func (f *facts) addSQL(label, expression string) {
	f.add(label, unwrap(expression))
	f.noteSQL(expression)
}

// noteSQL records an expression that some line shows.
func (f *facts) noteSQL(expression string) {
	if expression == "" {
		return
	}
	f.noteCode(expression)
	if strings.Contains(strings.ToLower(expression), "select") {
		f.noteReads("SELECT " + expression)
	}
}

func (f *facts) noteCode(sql string) {
	if strings.Contains(sql, "{") {
		sql = jinja.ReplaceAllLiteralString(sql, "NULL")
	}
	f.code = append(f.code, unwrap(sql))
}

func (f *facts) noteReads(query string) {
	f.reads = append(f.reads, sqlscan.Analyze(query, "").Tables...)
}

// include appends other facts.
func (f *facts) include(other facts) {
	f.lines = append(f.lines, other.lines...)
	f.code = append(f.code, other.code...)
	f.reads = append(f.reads, other.reads...)
}

// nest appends other facts, indented under the last line.
func (f *facts) nest(other facts) {
	start := len(f.lines)
	f.include(other)
	for i := start; i < len(f.lines); i++ {
		f.lines[i].depth++
	}
}

// section appends other facts under a heading, unless there are none.
func (f *facts) section(heading string, other facts) {
	if other.lines != nil {
		f.lines = append(f.lines, line{label: heading + ":"})
		f.nest(other)
	}
}

// includeSorted appends parts whose order in the file means nothing, each once.
func (f *facts) includeSorted(parts []facts) {
	slices.SortFunc(parts, func(a, b facts) int { return slices.CompareFunc(a.lines, b.lines, line.compare) })
	for _, part := range slices.CompactFunc(parts, func(a, b facts) bool { return slices.Equal(a.lines, b.lines) }) {
		f.include(part)
	}
}

// unwrap puts SQL on one line, unless a line comment would then swallow the rest.
func unwrap(sql string) string {
	if !strings.Contains(sql, "\n") || strings.Contains(sql, "--") || strings.Contains(sql, "#") || strings.Contains(sql, "//") {
		return sql
	}
	var lines []string
	for text := range strings.Lines(sql) {
		if text = strings.TrimSpace(text); text != "" {
			lines = append(lines, text)
		}
	}
	return strings.Join(lines, " ")
}

// qualify writes "name (a, b)", leaving out the qualities that are empty.
func qualify(name string, qualities ...string) string {
	qualities = slices.DeleteFunc(qualities, func(quality string) bool { return quality == "" })
	if len(qualities) == 0 {
		return name
	}
	return name + " (" + strings.Join(qualities, ", ") + ")"
}
