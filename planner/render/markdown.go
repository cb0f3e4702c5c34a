package render

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/datus/datus/planner"
	"github.com/datus/datus/schema"
)

// How the bytes of a comment are shared out. GitHub takes 65,536; the rest is left
// for a footer of the workflow's own. New access gets all that the others leave.
const (
	commentRoom  = 65_000
	errorsRoom   = 12_000
	policiesRoom = 8_000
	warningsRoom = 5_000
	// changesRoom is the least that the folded subagents may take.
	changesRoom = 8_000
)

const shortenedNote = "_Shortened to fit in one comment. The same plan with `--verbose` or `--json` in place of `--markdown` shows all._\n"

// Review is what a comment on a pull request is made from.
type Review struct {
	// Folder is the project's place in its repository. With Tags it identifies the
	// comment: unlike the project's name, they are known when the CUE does not load.
	Folder string
	Tags   []string
	// Project is the project's name, if that is known.
	Project string
	// Base is the ID of the commit that is compared with, if one is.
	Base string
	// Targets and Components are set if the plan is only for these.
	Targets    []string
	Components []schema.Component
	// Plan is nil if none could be made.
	Plan        *planner.Plan
	Diagnostics schema.Diagnostics
}

// Markdown writes a comment for a pull request. Its first line is a marker, by
// which a workflow finds the comment that this one replaces.
func Markdown(review Review) string {
	review.Tags = slices.Compact(slices.Sorted(slices.Values(review.Tags)))
	plan := cmp.Or(review.Plan, &planner.Plan{})
	errors, warnings := diagnosticsSection(review.Diagnostics, schema.Error), diagnosticsSection(review.Diagnostics, schema.Warning)
	access, changes := accessSection(plan), changesSection(plan)
	head := review.marker() + review.title() + review.verdict(len(errors.entries), len(warnings.entries), len(access.entries))

	room, footer := commentRoom-len(head)-len(shortenedNote), ""
	take := func(from section, most int) string {
		text, whole := from.fit(min(most, room))
		if room -= len(text); !whole {
			footer = shortenedNote
		}
		return text
	}
	errorsText := take(errors, errorsRoom)
	policiesText := take(policiesSection(plan), policiesRoom)
	warningsText := take(warnings, warningsRoom)
	briefChanges, _ := changes.fit(changesRoom)
	accessText := take(access, room-len(briefChanges)-sectionSlack)
	changesText := take(changes, room)
	return strings.TrimRight(head+errorsText+policiesText+accessText+warningsText+changesText+footer, "\n") + "\n"
}

func (r Review) marker() string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q", r.Folder, r.Tags))
	return fmt.Sprintf("<!-- datus plan %x -->\n", digest[:8])
}

func (r Review) title() string {
	title := "## datus plan"
	if r.Project != "" {
		title += " for " + code(r.Project)
	}
	if r.Folder != "." && r.Folder != "" && !filepath.IsAbs(r.Folder) {
		title += " in " + code(r.Folder)
	}
	if len(r.Tags) > 0 {
		title += " with " + code(strings.Join(r.Tags, " "))
	}
	return title + "\n\n"
}

// verdict is all that a reviewer in a hurry reads.
func (r Review) verdict(errors, warnings, gainers int) string {
	var lines []string
	switch {
	case errors > 0 && r.Plan == nil:
		lines = append(lines, fmt.Sprintf("❌ **Failed with %s.** No plan could be made.", Count(errors, "error")))
	case errors > 0:
		lines = append(lines, fmt.Sprintf("❌ **Failed with %s.** This is what would change if it passed.", Count(errors, "error")))
	}
	if r.Plan != nil {
		lines = append(lines, planLines(r.Plan, gainers)...)
	}
	if warnings > 0 {
		lines = append(lines, Count(warnings, "warning")+".")
	}
	if r.Base != "" {
		lines = append(lines, "Compared with commit "+code(r.Base[:min(len(r.Base), 12)])+".")
	}
	only := slices.Clone(r.Targets)
	for _, component := range r.Components {
		only = append(only, string(component))
	}
	if len(only) > 0 {
		lines = append(lines, "Only for "+code(strings.Join(only, ", "))+".")
	}
	return strings.Join(lines, "  \n") + "\n\n"
}

func planLines(plan *planner.Plan, gainers int) []string {
	if plan.Empty() {
		return []string{"**No changes.**"}
	}
	var lines []string
	for line := range strings.Lines(totals(plan.Summary(), Style{})) {
		lines = append(lines, "**"+strings.TrimSpace(line)+"**")
	}
	if weakened := len(slices.DeleteFunc(slices.Clone(plan.Policies), strengthens)); weakened > 0 {
		lines = append(lines, "⚠️ **"+Count(weakened, "policy")+" removed or loosened.**")
	}
	if gainers == 0 {
		return append(lines, "No subagent gains access.")
	}
	return append(lines, "New access for "+Count(gainers, "subagent")+".")
}

func diagnosticsSection(diagnostics schema.Diagnostics, severity schema.Severity) section {
	listed := section{heading: "Errors", noun: string(severity)}
	if severity == schema.Warning {
		listed.heading = "Warnings"
	}
	for _, diagnostic := range diagnostics.Sorted() {
		if diagnostic.Severity != severity {
			continue
		}
		listed.entries = append(listed.entries, func(int) (string, bool) {
			text := "- " + code(cmp.Or(diagnostic.String(), string(diagnostic.Code))) + ": " + prose(diagnostic.Summary)
			if diagnostic.Detail != "" {
				text += "<br>" + prose(diagnostic.Detail)
			}
			return text + "\n", true
		})
	}
	return listed
}

func strengthens(policy planner.PolicyChange) bool {
	return policy.Action == planner.AddPolicy || policy.Action == planner.TightenPolicy
}

// policiesSection puts the weakened policies first, so that they are the last to be left out.
func policiesSection(plan *planner.Plan) section {
	var weaker, stronger []entry
	for _, policy := range plan.Policies {
		var lists []nameList
		for _, setting := range policy.Config {
			lists = append(lists,
				nameList{code(setting.Field) + " loses", without(setting.Before.Lines, setting.After.Lines)},
				nameList{code(setting.Field) + " gains", without(setting.After.Lines, setting.Before.Lines)})
		}
		verb, _ := policyWords(policy.Action)
		if strengthens(policy) {
			stronger = append(stronger, bullet(code(policy.Name)+" is "+verb, lists))
		} else {
			weaker = append(weaker, bullet("⚠️ "+code(policy.Name)+" is **"+verb+"**", lists))
		}
	}
	return section{heading: "Policies", noun: "policy", entries: append(weaker, stronger...)}
}
