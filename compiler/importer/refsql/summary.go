package refsql

import (
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/datus/datus/schema"
)

const (
	maxYAMLBytes = 8 << 20
	// maxExpandedBytes bounds a file with its aliases written out, where a value
	// counts as its text and nodeBytes more.
	maxExpandedBytes = 64 << 20
	nodeBytes        = 16
)

var yamlLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// summary holds the fields of one of the Datus agent's SQL summaries.
type summary map[string]*yaml.Node

// readSummaries reads each document of a YAML file, or each item of one that is a list.
func (r *reader) readSummaries() {
	if len(r.file.Text) > maxYAMLBytes {
		r.report(schema.Errorf(schema.CodeLimit, r.line(0), "the YAML file is larger than %d MiB", maxYAMLBytes>>20).
			WithDetail("Keep it out of reference_sql, or write one summary to a file."))
		return
	}
	r.namesByFile = true
	decoder := yaml.NewDecoder(strings.NewReader(r.file.Text))
	anchors, size := map[*yaml.Node]int{}, 0
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); err != nil {
			if !errors.Is(err, io.EOF) {
				r.report(r.brokenYAML(err))
			}
			return
		}
		if size += expandedSize(&document, anchors); size > maxExpandedBytes {
			r.report(schema.Errorf(schema.CodeLimit, r.line(document.Line), "aliases expand to more than %d MiB", maxExpandedBytes>>20).
				WithDetail("Write the values out, or keep the file out of reference_sql."))
			return
		}
		for _, root := range document.Content {
			for _, entry := range items(root) {
				r.readSummary(entry)
			}
		}
	}
}

func (r *reader) brokenYAML(err error) schema.Diagnostic {
	number, message := 1, err.Error()
	if match := yamlLine.FindStringSubmatch(message); match != nil {
		number, _ = strconv.Atoi(cmp.Or(match[1], "1"))
		message = message[len(match[0]):]
	}
	if strings.HasPrefix(message, "exceeded max depth") {
		return schema.Errorf(schema.CodeLimit, r.line(number), "the YAML is nested too deeply").
			WithDetail("Flatten the file, or keep it out of reference_sql.")
	}
	advice := `Look at this line and those below it. Write the query as "sql: |", with its lines indented by spaces.`
	if offset := strings.Index(r.file.Text, ":\u00a0"); offset >= 0 {
		number, advice = r.file.At(offset).Line, "A no-break space follows the colon on this line. Type a plain space."
	} else if strings.HasPrefix(r.file.Text, "```") {
		advice = "Remove the Markdown fence, ```, from around the text."
	}
	return schema.Errorf(schema.CodeSyntax, r.line(number), "broken YAML: %s", message).WithDetail(advice)
}

// expandedSize measures a node without expanding it. Past the limit it stops counting.
func expandedSize(node *yaml.Node, anchors map[*yaml.Node]int) int {
	if node.Kind == yaml.AliasNode {
		// An anchor that is not yet measured has this alias inside it.
		return cmp.Or(anchors[node.Alias], maxExpandedBytes+1)
	}
	size := nodeBytes + len(node.Value)
	for _, child := range node.Content {
		size = min(size+expandedSize(child, anchors), maxExpandedBytes+1)
	}
	if node.Anchor != "" {
		anchors[node] = size
	}
	return size
}

// items gives the items of a list, or else the node itself.
func items(node *yaml.Node) []*yaml.Node {
	if node = cmp.Or(node.Alias, node); node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

// collect adds the fields of a mapping, and those that it merges in with "<<". It
// gives a key that is written twice, if there is one.
func (s summary) collect(mapping *yaml.Node) (repeated *yaml.Node) {
	if mapping = cmp.Or(mapping.Alias, mapping); mapping.Kind != yaml.MappingNode {
		return nil
	}
	var merged []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := strings.ToLower(pair[0].Value), cmp.Or(pair[1].Alias, pair[1])
		switch {
		case pair[0].Tag == "!!merge":
			merged = append(merged, items(value)...)
		case s[key] == nil:
			s[key] = value
		default:
			repeated = cmp.Or(repeated, pair[0])
		}
	}
	for _, base := range merged {
		s.collect(base)
	}
	return repeated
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
	fields := summary{}
	repeated := fields.collect(node)
	if !fields.isSummary() {
		return
	}
	if repeated != nil {
		r.report(schema.Errorf(schema.CodeDuplicate, r.line(repeated.Line), "the summary has %q twice", repeated.Value).
			WithDetail(`Keep one, or put a line "---" between two summaries.`))
		return
	}
	sql := fields["sql"]
	if sql == nil || sql.Tag == "!!null" || !isFilled(sql.Value) {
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
	for _, item := range items(fields[key]) {
		switch item = cmp.Or(item.Alias, item); {
		case item.Kind != yaml.ScalarNode:
			r.report(schema.Errorf(schema.CodeSource, r.line(item.Line), "the summary's %s is not text", key).
				WithDetail("Put quotes around the value."))
		case item.Tag != "!!null":
			values = append(values, item.Value)
		}
	}
	return values
}
