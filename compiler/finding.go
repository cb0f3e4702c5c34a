package compiler

import (
	"strings"

	"github.com/datus/datus/schema"
)

// Finding is a diagnostic about one subagent.
type Finding struct {
	schema.Diagnostic
	// Component is empty when the finding concerns the subagent as a whole.
	Component schema.Component
	// Pattern is the pattern at fault, if one is.
	Pattern string
	// nearest works out what the pattern may have meant.
	nearest func() []string
}

// maxSuggested bounds the patterns that get a "did you mean" in one run. Each
// takes a pass over the catalog, and a dropped schema can leave thousands missing.
const maxSuggested = 25

// suggester adds "did you mean" to findings, the same for the same diagnostic.
type suggester struct {
	given map[schema.Diagnostic]string
}

// complete adds the suggestions in place, and returns the diagnostics.
func (s *suggester) complete(findings []Finding) schema.Diagnostics {
	if s.given == nil {
		s.given = map[schema.Diagnostic]string{}
	}
	diagnostics := make(schema.Diagnostics, len(findings))
	for i := range findings {
		finding := &findings[i]
		if finding.nearest != nil {
			suggestion, known := s.given[finding.Diagnostic]
			if !known && len(s.given) < maxSuggested {
				suggestion = schema.DidYouMean(finding.nearest())
				s.given[finding.Diagnostic] = suggestion
			}
			finding.Detail, finding.nearest = strings.TrimSpace(suggestion+" "+finding.Detail), nil
		}
		diagnostics[i] = finding.Diagnostic
	}
	return diagnostics
}

func paths(records []*schema.Record) []string {
	names := make([]string, len(records))
	for i, record := range records {
		names[i] = record.Key().Path
	}
	return names
}

// describe names a record in a sentence.
func describe(record *schema.Record) string {
	if record.Table != nil {
		return string(record.Table.Type) + " " + record.Key().Path
	}
	return noun(record.Kind) + " " + record.Key().Path
}

func noun(kind schema.Kind) string {
	if kind == schema.KindReferenceSQL {
		return "query"
	}
	return strings.ReplaceAll(string(kind), "_", " ")
}
