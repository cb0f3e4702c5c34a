package metrics

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/datus/datus/schema"
)

const (
	maxYAMLBytes = 8 << 20
	maxNesting   = 100
	// maxAliasBytes bounds what the aliases of one file stand for, where a
	// value counts as its text and nodeBytes more.
	maxAliasBytes = 32 << 20
	nodeBytes     = 16
)

func (r *reader) readYAML() {
	if len(r.file.Text) > maxYAMLBytes {
		r.report(schema.Errorf(schema.CodeLimit, schema.Position{File: r.file.Name},
			"the YAML file is larger than %d MiB", maxYAMLBytes>>20).WithDetail("Split it into several files."))
		return
	}
	text := strings.NewReader(r.file.Text)
	decoder := yaml.NewDecoder(text)
	aliases := expander{reader: r, anchors: map[*yaml.Node]extent{}}
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			r.report(r.yamlProblem(err, text.Len()))
			return
		}
		if _, err := aliases.expand(&document, 0); err != nil {
			r.problems = append(r.problems, schema.Diagnose(err)...)
			return
		}
		for _, root := range document.Content {
			r.readRoot(root)
		}
	}
	// A repeated key in a file that defines nothing is another tool's business.
	if len(r.document.models)+len(r.document.metrics) > 0 {
		r.problems = append(r.problems, aliases.repeats...)
	}
}

func tooDeep(at schema.Position) schema.Diagnostic {
	return schema.Errorf(schema.CodeLimit, at, "values are nested more than %d deep", maxNesting).
		WithDetail("Flatten the file, or keep it out of the namespace's metrics.")
}

// extent is how large a node is with its aliases written out.
type extent struct{ bytes, height int }

// expander rewrites a tree so that it holds no alias and no merge key. Nodes
// are shared, not copied, so an oversized expansion is refused before it costs.
type expander struct {
	*reader
	anchors map[*yaml.Node]extent
	aliased int
	keys    []*yaml.Node
	repeats schema.Diagnostics
}

func (e *expander) expand(node *yaml.Node, depth int) (extent, error) {
	if node.Kind == yaml.AliasNode {
		return e.follow(node, depth)
	}
	if depth > maxNesting {
		return extent{}, tooDeep(e.at(node))
	}
	size := extent{bytes: nodeBytes + len(node.Value)}
	for i, child := range node.Content {
		inner, err := e.expand(child, depth+1)
		if err != nil {
			return extent{}, err
		}
		size = extent{size.bytes + inner.bytes, max(size.height, inner.height+1)}
		node.Content[i] = cmp.Or(child.Alias, child)
	}
	if node.Kind == yaml.MappingNode {
		e.findRepeats(node)
		merge(node)
	}
	if node.Anchor != "" {
		e.anchors[node] = size
	}
	return size, nil
}

func (e *expander) follow(alias *yaml.Node, depth int) (extent, error) {
	size, finished := e.anchors[alias.Alias]
	e.aliased += size.bytes
	switch {
	case !finished:
		return size, schema.Errorf(schema.CodeLimit, e.at(alias), "the alias *%s is inside its own anchor", alias.Value).
			WithDetail("It would expand without end. Write the value out.")
	case e.aliased > maxAliasBytes:
		return size, schema.Errorf(schema.CodeLimit, e.at(alias), "aliases expand to more than %d MiB", maxAliasBytes>>20).
			WithDetail("Use fewer aliases within anchors, or split the file.")
	case depth+size.height > maxNesting:
		return size, tooDeep(e.at(alias))
	}
	return size, nil
}

// findRepeats notes keys written twice, of which one would be lost.
func (e *expander) findRepeats(mapping *yaml.Node) {
	e.keys = e.keys[:0]
	for key := range pairs(mapping) {
		if key.Kind == yaml.ScalarNode && !isMerge(key) {
			e.keys = append(e.keys, key)
		}
	}
	slices.SortStableFunc(e.keys, func(a, b *yaml.Node) int { return strings.Compare(a.Value, b.Value) })
	for i := 1; i < len(e.keys); i++ {
		if earlier, key := e.keys[i-1], e.keys[i]; earlier.Value == key.Value {
			e.repeats = append(e.repeats, schema.Errorf(schema.CodeDuplicate, e.at(key), "the key %q is written twice", key.Value).
				WithDetail("It is also at "+e.at(earlier).String()+".",
					`Keep one, or start a new entry with "- " or a new document with "---".`))
		}
	}
}

func isMerge(key *yaml.Node) bool { return key.Tag == "!!merge" }

// merge replaces each "<<" by the keys that it brings and the mapping lacks.
func merge(mapping *yaml.Node) {
	var sources []*yaml.Node
	for key, value := range pairs(mapping) {
		if isMerge(key) {
			sources = append(sources, list(value)...)
		}
	}
	if sources == nil {
		return
	}
	var content []*yaml.Node
	seen := map[string]bool{}
	for _, from := range slices.Insert(sources, 0, mapping) {
		for key, value := range pairs(from) {
			if !isMerge(key) && !seen[key.Value] {
				seen[key.Value] = true
				content = append(content, key, value)
			}
		}
	}
	mapping.Content = content
}
