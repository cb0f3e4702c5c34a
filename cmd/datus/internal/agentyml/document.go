package agentyml

import (
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/datus/datus/compiler/source"
	"github.com/datus/datus/schema"
)

// The limits on a file.
const (
	// MaxBytes is the size of the largest file that Parse accepts.
	MaxBytes = 32 << 20
	// maxAliasBytes bounds what aliases stand for, where a value counts as its
	// text and nodeBytes more.
	maxAliasBytes = 32 << 20
	nodeBytes     = 64
)

// Document is a parsed agent.yml.
type Document struct {
	name string
	data []byte
	root *yaml.Node
	// problems grows as values are read: a mistake in a part that nobody reads
	// is Datus's business.
	problems schema.Diagnostics
}

// Parse reads a file, which diagnostics will call by name.
func Parse(name string, data []byte) (*Document, error) {
	whole := schema.Position{File: name}
	if len(data) > MaxBytes {
		return nil, schema.Errorf(schema.CodeLimit, whole, "the file is larger than %d MiB", MaxBytes>>20).
			WithDetail("Check that it is the configuration of Datus.")
	}
	file, err := source.Decode(name, data)
	if err != nil {
		return nil, err
	}
	d := &Document{name: name, data: data}
	for decoder := yaml.NewDecoder(strings.NewReader(file.Text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, syntaxError(file, err)
		}
		if root := document.Content[0]; !isNull(root) {
			if d.root != nil {
				return nil, sensitive(schema.Errorf(schema.CodeSyntax, d.at(&document), "the file has a second YAML document").
					WithDetail("Datus reads only a file with one. Join the two, or remove one."))
			}
			d.root = root
		}
	}
	if d.root != nil && d.root.Kind == yaml.MappingNode {
		if _, err := (&aliasMeter{Document: d, sizes: map[*yaml.Node]int{}}).measure(d.root); err != nil {
			return nil, err
		}
		if d.agent().isMapping() {
			return d, nil
		}
	}
	return nil, schema.Errorf(schema.CodeSource, whole, `the file has no "agent:" section`).
		WithDetail("Name the configuration of Datus, which is usually conf/agent.yml or ~/.datus/conf/agent.yml.")
}

func (d *Document) top() value { return value{document: d, node: d.root} }

func (d *Document) agent() value { return d.top().get("agent") }

func (d *Document) entries() []value { return d.agent().get(entriesKey).fields() }

func (d *Document) connections() []value {
	return slices.Concat(d.agent().get("services").get("datasources").fields(), d.agent().get("namespace").fields())
}

func (d *Document) at(node *yaml.Node) schema.Position {
	return schema.Position{File: d.name, Line: node.Line}
}

// err gives the mistakes in the values that have been read.
func (d *Document) err() error {
	if len(d.problems) == 0 {
		return nil
	}
	return d.problems.Sorted()
}

// sensitive keeps a line of agent.yml from being shown: any may hold a secret.
func sensitive(diagnostic schema.Diagnostic) schema.Diagnostic {
	diagnostic.Sensitive = true
	return diagnostic
}

var (
	yamlMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	tabIndent   = regexp.MustCompile(`(?m)^ *\t`)
)

func syntaxError(file source.File, err error) schema.Diagnostic {
	parts := yamlMessage.FindStringSubmatch(err.Error())
	at, problem := schema.Position{File: file.Name}, parts[2]
	at.Line, _ = strconv.Atoi(cmp.Or(parts[1], "1")) // The library leaves out the first line's number.
	code, advice := schema.CodeSyntax, `Look at this line and those after it. Indent with spaces, and put quotes around text that holds ": " or starts with a symbol.`
	// Some faults, such as a control character, come with no place at all.
	if strings.HasPrefix(problem, "control characters") {
		at.Line = 0
	}
	// The line is not shown, so the advice must name what is hard to see in it.
	lines := strings.Split(file.Text, "\n")
	near := strings.Join(lines[min(max(at.Line-2, 0), len(lines)):min(at.Line+1, len(lines))], "\n")
	switch {
	case tabIndent.MatchString(near):
		advice = "This line or one next to it is indented with a tab. Use spaces."
	case strings.Contains(near, "```"):
		advice = "Remove the Markdown code fence."
	case strings.Contains(near, "\u00a0"):
		advice = "This line or one next to it has a no-break space. Use an ordinary one."
	}
	// The library quotes the alias, which may be a password that starts with a star.
	if rest, found := strings.CutPrefix(problem, "unknown anchor '"); found {
		alias, _, _ := strings.Cut(rest, "'")
		at.Line = file.At(max(strings.Index(file.Text, "*"+alias), 0)).Line
		problem, advice = "an alias has no anchor", `Put quotes around text that starts with "*".`
	}
	if strings.HasPrefix(problem, "exceeded max depth") {
		code, advice = schema.CodeLimit, "Flatten the file."
	}
	return sensitive(schema.Errorf(code, at, "broken YAML: %s", problem).WithDetail(advice))
}

// aliasMeter adds up what aliases stand for without writing them out, so that
// later walks may follow them freely.
type aliasMeter struct {
	*Document
	sizes   map[*yaml.Node]int
	aliased int
}

func (m *aliasMeter) measure(node *yaml.Node) (int, error) {
	if node.Kind == yaml.AliasNode {
		size, finished := m.sizes[node.Alias]
		if m.aliased += size; !finished || m.aliased > maxAliasBytes {
			return 0, sensitive(schema.Errorf(schema.CodeLimit, m.at(node), "aliases expand to more than %d MiB", maxAliasBytes>>20).
				WithDetail("Use fewer aliases within anchors, and none within its own."))
		}
		return size, nil
	}
	size := nodeBytes + len(node.Value)
	for _, child := range node.Content {
		inner, err := m.measure(child)
		if err != nil {
			return 0, err
		}
		size += inner
	}
	if node.Anchor != "" {
		m.sizes[node] = size
	}
	return size, nil
}
