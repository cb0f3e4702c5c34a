package metrics

import (
	"cmp"
	"iter"
	"path"
	"slices"

	"github.com/datus/datus/schema"
)

// maxExplained bounds the findings that cost a pass over all names: those with
// a "did you mean", and cycles.
const maxExplained = 100

// index holds the definitions of a namespace by name.
type index struct {
	models   map[string]*model
	measures map[string]*measure
	metrics  map[string]*metric
	// owners gives the models that an entity leads to.
	owners   map[string][]*model
	problems schema.Diagnostics
}

func newIndex(documents []*Document) *index {
	x := &index{
		models: map[string]*model{}, measures: map[string]*measure{}, metrics: map[string]*metric{},
		owners: map[string][]*model{},
	}
	documents = slices.SortedFunc(slices.Values(documents), func(a, b *Document) int { return cmp.Compare(a.file, b.file) })
	var implicit []*metric
	for _, document := range documents {
		for _, m := range document.models {
			x.addModel(m)
		}
		for _, m := range document.metrics {
			if m.implicit {
				implicit = append(implicit, m)
			} else if earlier := x.metrics[m.name]; earlier != nil {
				x.repeat("metric", m.name, m.origin, earlier.origin)
			} else {
				x.metrics[m.name] = m
			}
		}
	}
	for _, m := range implicit {
		x.metrics[m.name] = cmp.Or(x.metrics[m.name], m)
	}
	return x
}

func (x *index) addModel(m *model) {
	if earlier := x.models[m.name]; earlier != nil {
		x.repeat("semantic model", m.name, m.origin, earlier.origin)
		// Its measures stay known, so that one cause gives one finding.
		for _, measure := range m.measures {
			x.measures[measure.name] = cmp.Or(x.measures[measure.name], measure)
		}
		return
	}
	x.models[m.name] = m
	for _, entity := range m.owns {
		x.owners[entity] = append(x.owners[entity], m)
	}
	for _, measure := range m.measures {
		if earlier := x.measures[measure.name]; earlier != nil {
			x.repeat("measure", measure.name, measure.origin, earlier.origin)
		} else {
			x.measures[measure.name] = measure
		}
	}
}

// repeat reports a second definition, unless it is dbt's own copy: a run writes
// the semantic layer to both manifests, of which manifest.json sorts first.
func (x *index) repeat(kind, name string, at, earlier schema.Position) {
	folder, file := path.Split(at.File)
	if file != "semantic_manifest.json" || earlier.File != folder+"manifest.json" {
		x.problems = append(x.problems, duplicate(kind, name, at, earlier))
	}
}

func duplicate(kind, name string, at, earlier schema.Position) schema.Diagnostic {
	return schema.Errorf(schema.CodeDuplicate, at, "%s %q is defined twice", kind, name).
		WithDetail("It is also defined at "+earlier.String()+".", "Rename or remove one of them.")
}

// unknown reports a name that is not among the known ones. reported is how many
// findings there have been.
func unknown(kind target, name string, at schema.Position, reported int, known ...iter.Seq[string]) schema.Diagnostic {
	var names []string
	if reported < maxExplained {
		for _, some := range known {
			names = slices.AppendSeq(names, some)
		}
	}
	near := schema.Nearest(name, names)
	return schema.Errorf(schema.CodeSource, at, "there is no %s %q", kind, name).
		WithDetail(cmp.Or(schema.DidYouMean(near), "Define it, or add the file that does to the namespace's metrics."))
}
