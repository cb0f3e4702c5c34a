package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/datus/datus/compiler"
	"github.com/datus/datus/planner/render"
	"github.com/datus/datus/schema"
)

type explainDocument struct {
	render.Envelope
	Records []compiler.Explanation `json:"records"`
}

func explainCommand() command {
	return command{
		name:      "explain",
		arguments: []string{"PATH"},
		summary:   "Show who holds a record, why, and what depends on it",
		example:   "datus explain shop.orders",
		declare: func(flags *pflag.FlagSet) action {
			var options lookupOptions
			options.declare(flags)
			return options.runExplain
		},
	}
}

func (o *lookupOptions) runExplain(ctx context.Context, s *session, args []string) error {
	run, listing, err := o.lookUp(ctx, s, args[0])
	if err != nil {
		return err
	}
	options := compiler.Options{Targets: []string{}}
	for _, subagent := range run.Project.Subagents {
		if slices.ContainsFunc(listing.Entries, func(entry compiler.Entry) bool { return entry.Namespace.Name == subagent.Namespace }) {
			options.Targets = append(options.Targets, subagent.Name)
		}
	}
	// A scope in error is explained as far as it resolves: that is when one asks.
	result := run.Compile(ctx, options)
	if result.Diagnostics.HasErrors() {
		_ = s.report(schema.Diagnostics{schema.Warningf(schema.CodeDeclaration, schema.Position{}, "some scopes have errors, and cannot be applied").
			WithDetail("This is what they resolve to. `datus plan` shows the errors.")})
	}
	explanations := run.Explain(ctx, result, listing.Entries)
	if s.json {
		return printJSON(s, explainDocument{s.envelope(), explanations})
	}
	texts := make([]string, len(explanations))
	for i, explanation := range explanations {
		texts[i] = describeExplanation(explanation, s.style(s.Stdout))
	}
	return s.print(strings.Join(texts, "\n"))
}

func describeExplanation(explanation compiler.Explanation, style render.Style) string {
	origin := "namespace " + explanation.Namespace
	if explanation.File != "" {
		origin += ", " + explanation.Position.String()
	}
	text := style.Paint(render.Bold, string(explanation.Kind)+" "+explanation.Path) + " (" + render.Line(origin) + ")\n"
	section := func(title string, rows [][]string) {
		if len(rows) > 0 {
			text += "  " + title + "\n" + render.Columns("    ", rows)
		}
	}
	holders := func(holders []compiler.Holder) (rows [][]string) {
		for _, holder := range holders {
			rows = append(rows, []string{holder.Subagent, fmt.Sprintf("%s at %s", holder.Pattern, holder.Position)})
		}
		return rows
	}
	if len(explanation.Holders) == 0 {
		text += "  held by no subagent\n"
	}
	section("held by", holders(explanation.Holders))
	section("excluded by", holders(explanation.Excluded))
	var policies, dependents [][]string
	for _, policy := range explanation.Policies {
		policies = append(policies, []string{"policy " + policy})
	}
	section("protected by", policies)
	for _, dependent := range explanation.Dependents {
		heldBy := ""
		if len(dependent.HeldBy) > 0 {
			heldBy = "held by " + strings.Join(dependent.HeldBy, ", ")
		}
		dependents = append(dependents, []string{string(dependent.Kind), dependent.Path, dependent.Position.String(), heldBy})
	}
	section("needed by", dependents)
	return text
}
