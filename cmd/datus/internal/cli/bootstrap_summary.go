package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/datus/datus/cmd/datus/internal/pipeline"
	"github.com/datus/datus/planner"
	"github.com/datus/datus/planner/render"
	"github.com/datus/datus/schema"
)

// bootstrapFaults lists, by component, the patterns that could not be used.
type bootstrapFaults struct {
	Missing map[schema.Component][]string `json:"missing,omitempty"`
	Invalid map[schema.Component][]string `json:"invalid,omitempty"`
}

// summarize prints what became of one subagent.
func (o *bootstrapOptions) summarize(s *session, rebuild *pipeline.Rebuild, components []schema.Component, folder string) error {
	style := s.style(s.Stdout)
	rows := make([][]string, len(components))
	for i, component := range components {
		status, color, message := o.outcome(rebuild, component)
		rows[i] = []string{string(component), style.Paint(color, status), render.Line(message)}
	}
	label := "Scoped directory: "
	if o.simulate {
		label = "Simulated scoped directory: "
	}
	err := s.print(style.Paint(render.Bold, "Scoped KB Bootstrap Summary") + " (" + rebuild.Subagent.Name + ")\n" +
		s.table([]string{"Component", "Status", "Message"}, rows) + label + render.Line(folder) + "\n")
	if faults := newBootstrapFaults(rebuild, components); err == nil && len(faults.Missing)+len(faults.Invalid) > 0 {
		return render.WriteJSON(s.Stdout, faults)
	}
	return err
}

func (o *bootstrapOptions) outcome(rebuild *pipeline.Rebuild, component schema.Component) (status string, color render.Color, message string) {
	if cause, failed := rebuild.Failures[component]; failed {
		return "ERROR", render.Red, "Left as it was: " + cause.Summary
	}
	var counts planner.RecordCounts
	for _, change := range rebuild.Records {
		if change.Kind.Component() == component {
			counts.Count(change)
		}
	}
	changes := ""
	if counts != (planner.RecordCounts{}) {
		changes = fmt.Sprintf(" (+%d ~%d -%d)", counts.Add, counts.Change, counts.Remove)
	}
	switch {
	case len(rebuild.Subagent.Scope.Patterns(component)) == 0:
		return "SKIPPED", render.Yellow, "No " + component.Field() + " declared" + changes
	case o.simulate:
		return "PLAN", render.Bold, "Would store " + countRecords(rebuild.Desired.Records, component) + changes
	default:
		return "SUCCESS", render.Green, "Stored " + countRecords(rebuild.Desired.Records, component) + changes
	}
}

// countRecords counts a component's records by kind: "2 metrics, 1 semantic model".
func countRecords(records []*schema.Record, component schema.Component) string {
	counts := map[schema.Kind]int{}
	for _, record := range records {
		counts[record.Kind]++
	}
	var parts []string
	for _, kind := range schema.Kinds() {
		noun := strings.ReplaceAll(string(kind), "_", " ")
		if kind == schema.KindReferenceSQL {
			noun = "query"
		}
		if kind == component.Kind() || kind.Component() == component && counts[kind] > 0 {
			parts = append(parts, render.Count(counts[kind], noun))
		}
	}
	return strings.Join(parts, ", ")
}

func newBootstrapFaults(rebuild *pipeline.Rebuild, components []schema.Component) bootstrapFaults {
	faults := bootstrapFaults{map[schema.Component][]string{}, map[schema.Component][]string{}}
	for _, finding := range rebuild.Findings {
		if finding.Pattern == "" || !slices.Contains(components, finding.Component) {
			continue
		}
		switch finding.Code {
		case schema.CodeMissing:
			faults.Missing[finding.Component] = append(faults.Missing[finding.Component], finding.Pattern)
		case schema.CodeInvalid, schema.CodeAmbiguous:
			faults.Invalid[finding.Component] = append(faults.Invalid[finding.Component], finding.Pattern)
		}
	}
	return faults
}
