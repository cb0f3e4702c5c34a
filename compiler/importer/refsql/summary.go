package refsql

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/datus/datus/compiler/source/yamltree"
	"github.com/datus/datus/schema"
)

// summary holds the fields of one of the Datus agent's SQL summaries.
type summary map[string]*yaml.Node

// readSummaries reads each document of a YAML file, or each item of one that is a list.
func (r *reader) readSummaries() {
	r.namesByFile = true
	roots, err := yamltree.Parse(r.file)
	r.problems = append(r.problems, schema.Diagnose(err)...)
	for _, root := range roots {
		for _, entry := range yamltree.Items(root) {
			r.readSummary(entry)
		}
	}
}

// newSummary collects the fields of a mapping, whatever their case. It gives a key
// that is written twice, if there is one.
func newSummary(mapping *yaml.Node) (fields summary, repeated *yaml.Node) {
	fields = summary{}
	for field := range yamltree.Fields(mapping) {
		if key := strings.ToLower(field.Name()); fields[key] == nil {
			fields[key] = yamltree.Resolve(field.Value)
		} else if !field.Merged || field.Repeats != nil {
			repeated = cmp.Or(repeated, field.Key)
		}
	}
	return fields, repeated
}

// isSummary also knows one that has lost its sql, by its having no foreign field.
func (s summary) isSummary() bool {
	if s["sql"] != nil {
		return s["sql"].Kind != yaml.MappingNode && (s["sql"].Kind == yaml.ScalarNode || s["name"] != nil)
	}
	for key := range s {
		switch key {
		case "id", "name", "comment", "summary", "search_text", "filepath", "tags", "subject_tree", "domain", "layer1", "layer2":
		default:
			return false
		}
	}
	return s["name"] != nil
}

func (r *reader) readSummary(node *yaml.Node) {
	fields, repeated := newSummary(node)
	if !fields.isSummary() {
		return
	}
	if repeated != nil {
		r.report(schema.Errorf(schema.CodeDuplicate, r.line(repeated.Line), "the summary has %q twice", repeated.Value).
			WithDetail(`Keep one, or put a line "---" between two summaries.`))
		return
	}
	sql := fields["sql"]
	if sql == nil || yamltree.IsNull(sql) || !isFilled(sql.Value) {
		r.report(schema.Errorf(schema.CodeSource, r.line(cmp.Or(sql, node).Line), "the summary has no SQL").
			WithDetail(`Give the query as the text of "sql", or restore the file if it was cut short.`))
		return
	}
	text := func(key, separator string) string { return strings.Join(r.values(fields, key), separator) }
	name, comment, long := oneLine(text("name", " ")), text("comment", "\n"), text("summary", "\n")
	about := description{name: name, subject: splitSubject(text("subject_tree", "/"))}
	if about.subject == nil {
		about.subject = splitSubject(text("domain", "/") + "/" + text("layer1", "/") + "/" + text("layer2", "/"))
	}
	about.lines = slices.Compact(slices.Concat(textLines(comment), textLines(long), textLines(text("search_text", "\n"))))
	about.title = cmp.Or(titleOf(about.lines), name)
	if tags := textLines(strings.ReplaceAll(text("tags", ","), ",", "\n")); len(tags) > 0 {
		about.lines = append(about.lines, "Tags: "+strings.Join(tags, ", "))
	}
	r.addValue(about, sql.Value, r.line(sql.Line))
}

// values reads a field that is text or a list of texts.
func (r *reader) values(fields summary, key string) []string {
	if fields[key] == nil {
		return nil
	}
	var values []string
	for _, item := range yamltree.Items(fields[key]) {
		switch item = yamltree.Resolve(item); {
		case item.Kind != yaml.ScalarNode:
			r.report(schema.Errorf(schema.CodeSource, r.line(item.Line), "the summary's %s is not text", key).
				WithDetail("Put quotes around the value."))
		case !yamltree.IsNull(item):
			values = append(values, item.Value)
		}
	}
	return values
}
