package compiler

import (
	"context"
	"slices"
	"strings"

	"github.com/datus/datus/schema"
)

// selection is what a list of patterns picks out of a field.
type selection struct {
	field
	// records is sorted.
	records []*schema.Record
	// picked and excluded give the first rule that brings a record, or keeps it out.
	picked   map[*schema.Record]*rule
	excluded map[*schema.Record]*rule
	// neededBy gives a metric that brings a semantic model.
	neededBy map[*schema.Record]*schema.Record
}

// Select returns, sorted, what a scope's patterns pick from one component. A
// missing inclusion is only a warning.
func (c *Compiler) Select(
	ctx context.Context, namespace *schema.Namespace, component schema.Component, patterns []schema.Declared,
) ([]*schema.Record, schema.Diagnostics) {
	from := c.field(ctx, namespace, component)
	selected, findings := from.scope(patterns, TolerateMissing)
	return selected.records, append(new(suggester).complete(findings), from.Diagnostics...)
}

// scope resolves a subagent's patterns.
func (f field) scope(patterns []schema.Declared, tolerance Tolerance) (*selection, []Finding) {
	var findings []Finding
	selected := f.newSelection()
	for _, declared := range patterns {
		r, matches, fault := f.resolve(declared)
		if fault == nil {
			selected.add(r, matches)
			findings = append(findings, f.namesakesLeftOut(r, matches)...)
			continue
		}
		// Wherever its "!" stands, it may have been meant to keep something out.
		excludes := strings.Contains(declared.Text, "!")
		missing := fault.Code == schema.CodeMissing
		if excludes && missing && r.Exclude && r.HasWildcard() ||
			!excludes && (tolerance == TolerateInvalid || tolerance == TolerateMissing && missing) {
			fault.Severity = schema.Warning
		}
		findings = append(findings, *fault)
	}
	selected.finish()
	selected.addSemanticModels()
	return selected, findings
}

// resolve gives the records that one pattern of a scope stands for.
func (f field) resolve(declared schema.Declared) (*rule, []*schema.Record, *Finding) {
	r, fault := parseRule(declared, f.component, f.depth())
	if fault != nil {
		return nil, nil, fault
	}
	matches := f.Match(r.Pattern)
	if r.Exclude {
		matches = f.WithNamesakes(r.Pattern, matches)
	} else {
		matches = withoutTwins(r.Pattern, matches, f.component.Kind().Alignment())
	}
	if len(matches) == 0 && f.known && (f.declared() || r.Pattern.String() != "*") {
		return r, nil, new(f.missing(r, noun(f.component.Kind()), f.Nearest))
	}
	return r, matches, f.ambiguous(r, matches)
}

// namesakesLeftOut warns of an inclusion whose query would be another, were the file in another order.
func (f field) namesakesLeftOut(r *rule, matches []*schema.Record) []Finding {
	if r.Exclude {
		return nil
	}
	var findings []Finding
	for _, namesake := range f.WithNamesakes(r.Pattern, nil) {
		if schema.FindRecord(matches, namesake.Key()) == nil {
			findings = append(findings, Finding{Component: f.component, Diagnostic: schema.Warningf(schema.CodeAmbiguous, r.At,
				"pattern %q picks the first of several queries with one title", r.Text).
				WithDetail("Another is at " + namesake.Origin.String() + ". Give each a `-- name:`, so that their order does not matter.")})
		}
	}
	return findings
}

// withoutTwins drops each match that fits a literal segment only by ignoring
// case, when a name in the same place fits it exactly.
func withoutTwins(pattern schema.Pattern, matches []*schema.Record, align schema.Alignment) []*schema.Record {
	for level := range pattern.Segments {
		segment := pattern.Segments[align.Level(level, len(pattern.Segments))]
		upTo := func(record *schema.Record) schema.Path { return record.Path[:align.Level(level, len(record.Path))+1] }
		inexact := func(record *schema.Record) bool { return upTo(record).Name() != segment.Prefix() }
		if len(matches) < 2 || segment.HasWildcard() || !slices.ContainsFunc(matches, inexact) {
			continue
		}
		exact := map[string]bool{}
		for _, record := range matches {
			if !inexact(record) {
				exact[schema.Fold(upTo(record).String())] = true
			}
		}
		matches = slices.DeleteFunc(slices.Clone(matches), func(record *schema.Record) bool {
			return inexact(record) && exact[schema.Fold(upTo(record).String())]
		})
	}
	return matches
}

func (f field) newSelection() *selection {
	return &selection{field: f, picked: map[*schema.Record]*rule{}, excluded: map[*schema.Record]*rule{}}
}

func (s *selection) add(r *rule, matches []*schema.Record) {
	for _, record := range matches {
		switch {
		case r.Exclude && s.excluded[record] == nil:
			s.excluded[record] = r
		case !r.Exclude && s.picked[record] == nil:
			s.picked[record] = r
			s.records = append(s.records, record)
		}
	}
}

// finish applies the exclusions, which win whatever their order.
func (s *selection) finish() {
	s.records = slices.DeleteFunc(s.records, func(record *schema.Record) bool {
		if s.excluded[record] != nil {
			delete(s.picked, record)
		}
		return s.excluded[record] != nil
	})
	schema.SortRecords(s.records)
}

// addSemanticModels brings in what the picked metrics are computed from.
func (s *selection) addSemanticModels() {
	s.neededBy = map[*schema.Record]*schema.Record{}
	var models []*schema.Record
	for _, metric := range s.records {
		for _, key := range metric.Uses {
			if model := s.Find(key); key.Kind == schema.KindSemanticModel && s.picked[model] == nil {
				s.picked[model], s.neededBy[model] = s.picked[metric], metric
				models = append(models, model)
			}
		}
	}
	schema.SortRecords(models)
	s.records = append(s.records, models...)
}

// why says what brings the record with that key, or what keeps it out.
func (s *selection) why(key schema.Key) string {
	switch record := s.Find(key); {
	case record == nil:
		return "no longer in the catalog"
	case s.neededBy[record] != nil:
		return "needed by " + describe(s.neededBy[record])
	case s.picked[record] != nil:
		return s.picked[record].String()
	case s.excluded[record] != nil:
		return "excluded at " + s.excluded[record].At.String()
	default:
		return "no longer in scope"
	}
}
