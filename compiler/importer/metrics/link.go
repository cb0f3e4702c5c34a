package metrics

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/datus/datus/schema"
)

// Link resolves the names in all the documents of a namespace, whatever their
// order, and gives the records, sorted. With errors it gives none.
func Link(documents []*Document) ([]*schema.Record, schema.Diagnostics) {
	l := &linker{index: newIndex(documents), linked: map[*metric]*linkedMetric{}}
	names := slices.Sorted(maps.Keys(l.metrics))
	for _, name := range names {
		l.link(l.metrics[name])
	}
	if problems := slices.Concat(l.problems, l.budget.refusal); len(problems) > 0 {
		return nil, problems.Sorted()
	}

	records := make([]*schema.Record, 0, len(l.models)+len(names))
	var bodies budget
	for _, name := range names {
		record := l.linked[l.metrics[name]].compile()
		if !bodies.spend(len(record.Body), record.Origin) {
			return nil, bodies.refusal
		}
		records = append(records, record)
	}
	for _, m := range l.models {
		records = append(records, m.compiled)
	}
	schema.SortRecords(records)
	return records, nil
}

type linker struct {
	*index
	linked map[*metric]*linkedMetric
	// trail lists the metrics that are being linked, outermost first.
	trail  []string
	budget budget
}

// linkedMetric is a metric with its direct inputs found.
type linkedMetric struct {
	*metric
	key     schema.Key
	details facts
	metrics []*linkedMetric
	models  []*model
	done    bool
}

func (l *linker) link(m *metric) *linkedMetric {
	if linked := l.linked[m]; linked != nil {
		return linked
	}
	linked := &linkedMetric{metric: m, key: schema.Key{Kind: schema.KindMetric, Path: m.path().String()}}
	l.linked[m] = linked
	l.trail = append(l.trail, m.name)

	parts := make([]facts, len(m.inputs))
	for i, in := range m.inputs {
		parts[i].add(in.role, in.name)
		parts[i].nest(l.follow(linked, in))
		parts[i].nest(in.options)
		if !l.budget.spend(parts[i].size(), in.origin) {
			break
		}
	}
	linked.details.include(m.formula)
	linked.details.includeSorted(parts)
	linked.details.includeSorted(l.filterFields(linked))

	l.trail = l.trail[:len(l.trail)-1]
	linked.done = true
	return linked
}

// follow adds what an input names to m, and gives what is said of it in place.
func (l *linker) follow(m *linkedMetric, in input) facts {
	var said facts
	switch l.targetOf(in) {
	case toMeasure:
		measure := l.measures[in.name]
		if measure == nil {
			l.problems = append(l.problems, unknown(toMeasure, in.name, in.origin, len(l.problems), maps.Keys(l.measures)))
			break
		}
		said.include(measure.aggregation)
		said.include(measure.model.time(measure.timeDimension))
		said.add("rows of", measure.model.name)
		m.models = append(m.models, measure.model)
	case toModel:
		model := l.models[in.name]
		if model == nil {
			l.problems = append(l.problems, unknown(toModel, in.name, in.origin, len(l.problems), maps.Keys(l.models)))
			break
		}
		said = model.time(m.timeDimension)
		m.models = append(m.models, model)
	default:
		l.followMetric(m, in)
	}
	return said
}

func (l *linker) targetOf(in input) target {
	if in.target != toEither {
		return in.target
	}
	if measure := l.measures[in.name]; measure != nil && (measure.model.legacy || l.metrics[in.name] == nil) {
		return toMeasure
	}
	return toMetric
}

func (l *linker) followMetric(m *linkedMetric, in input) {
	if l.metrics[in.name] == nil {
		l.problems = append(l.problems, l.unknownMetric(in))
		return
	}
	used := l.link(l.metrics[in.name])
	if used.done {
		m.metrics = append(m.metrics, used)
	} else if len(l.problems) < maxExplained {
		cycle := strings.Join(l.trail[slices.Index(l.trail, in.name):], " -> ")
		l.problems = append(l.problems, schema.Errorf(schema.CodeSource, in.origin, "metric %q is computed from itself", in.name).
			WithDetail("Break the cycle "+cycle+" -> "+in.name+"."))
	}
}

func (l *linker) unknownMetric(in input) schema.Diagnostic {
	known := []iter.Seq[string]{maps.Keys(l.metrics)}
	if in.target == toEither {
		known = append(known, maps.Keys(l.measures))
	}
	problem := unknown(in.target, in.name, in.origin, len(l.problems), known...)
	if l.measures[in.name] != nil {
		problem.Detail = `There is a measure of that name. Give it "create_metric: true".`
	}
	return problem
}

// filterFields says where the fields in m's filters come from, and adds the
// models that must be joined to reach them. One that is not found, such as
// metric_time, is left as the filter writes it.
func (l *linker) filterFields(m *linkedMetric) []facts {
	var parts []facts
	own := slices.Clone(m.models)
	for _, field := range m.fields {
		for i := 1; i < len(field); i++ {
			for _, model := range l.holders(own, field[i-1], field[i]) {
				var part facts
				expression := model.element(field[i]).expression
				part.add("filter field", field[i-1]+"__"+field[i]+" = "+unwrap(expression)+" in "+model.name)
				part.noteSQL(expression)
				if !l.budget.spend(part.size(), m.origin) {
					return nil
				}
				parts = append(parts, part)
				m.models = append(m.models, model)
			}
		}
	}
	return parts
}

// holders gives the models in which an entity leads to a field: among the
// metric's own if there are any, else among those that the entity identifies.
func (l *linker) holders(own []*model, entity, field string) []*model {
	var near, far []*model
	for _, owner := range l.owners[entity] {
		if owner.element(field).expression == "" {
			continue
		}
		if slices.Contains(own, owner) {
			near = append(near, owner)
		} else {
			far = append(far, owner)
		}
	}
	if near != nil {
		return near
	}
	return far
}

// compile makes the record. Its body spells out the metrics that m is computed
// from, because they may be outside the scope of a KB that holds m.
func (m *linkedMetric) compile() *schema.Record {
	metrics, models := m.closure()
	lines := len(m.details.lines)
	for _, used := range metrics {
		lines += 1 + len(used.details.lines)
	}
	for _, model := range models {
		lines += 1 + len(model.summary.lines)
	}

	body := m.heading("metric", lines)
	body.include(m.details)
	uses := make([]schema.Key, 0, len(metrics)+len(models))
	for _, used := range metrics {
		body.add("uses metric", used.name)
		body.nest(used.details)
		uses = append(uses, used.key)
	}
	for _, model := range models {
		body.add("semantic model", model.name)
		body.nest(model.summary)
		uses = append(uses, model.compiled.Key())
	}
	slices.SortFunc(uses, schema.Key.Compare)
	record := m.record(schema.KindMetric, body)
	record.Uses = uses
	return record
}

// closure gives all that m is computed from, at any depth, sorted by name.
func (m *linkedMetric) closure() ([]*linkedMetric, []*model) {
	metrics := []*linkedMetric{m}
	seen := map[*linkedMetric]bool{}
	var models []*model
	for i := 0; i < len(metrics); i++ {
		models = append(models, metrics[i].models...)
		for _, used := range metrics[i].metrics {
			if !seen[used] {
				seen[used] = true
				metrics = append(metrics, used)
			}
		}
	}
	slices.SortFunc(metrics[1:], func(a, b *linkedMetric) int { return cmp.Compare(a.name, b.name) })
	slices.SortFunc(models, func(a, b *model) int { return cmp.Compare(a.name, b.name) })
	return metrics[1:], slices.Compact(models)
}
