package metrics

import (
	"go.yaml.in/yaml/v3"

	"github.com/datus/datus/compiler/source/yamltree"
	"github.com/datus/datus/schema"
)

func (r *reader) readYAML() {
	roots, err := yamltree.Parse(r.file)
	r.problems = append(r.problems, schema.Diagnose(err)...)
	var repeats schema.Diagnostics
	for _, root := range roots {
		r.flatten(root, &repeats)
		r.readRoot(yamltree.Resolve(root))
	}
	// A repeated key in a file that defines nothing is another tool's business.
	if len(r.document.models)+len(r.document.metrics) > 0 {
		r.problems = append(r.problems, repeats...)
	}
}

// flatten rewrites a tree so that, like one made from JSON, it holds no alias
// and no merge key. It notes keys written twice, of which one would be lost.
func (r *reader) flatten(node *yaml.Node, repeats *schema.Diagnostics) {
	for i, child := range node.Content {
		r.flatten(child, repeats)
		if node.Kind == yaml.SequenceNode {
			node.Content[i] = yamltree.Resolve(child)
		}
	}
	if node.Kind != yaml.MappingNode {
		return
	}
	content := node.Content[:0] // Fields has read each pair before it is overwritten.
	for field := range yamltree.Fields(node) {
		if field.Repeats == nil {
			content = append(content, yamltree.Resolve(field.Key), yamltree.Resolve(field.Value))
			continue
		}
		*repeats = append(*repeats, schema.Errorf(schema.CodeDuplicate, r.at(field.Key), "the key %q is written twice", field.Name()).
			WithDetail("It is also at "+r.at(field.Repeats).String()+".",
				`Keep one, or start a new entry with "- " or a new document with "---".`))
	}
	node.Content = content
}
