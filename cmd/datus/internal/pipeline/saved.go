package pipeline

import (
	"context"
	"crypto/sha256"
	"encoding/json"

	"github.com/datus/datus/compiler/source"
	"github.com/datus/datus/planner"
	"github.com/datus/datus/schema"
)

// Save gives the content of a plan file.
func (r *Run) Save(plan *planner.Plan) ([]byte, error) {
	declarations, err := r.declarationsDigest()
	if err != nil {
		return nil, err
	}
	return planner.Save(plan, r.tags, declarations)
}

// Resume gives a saved plan back, unless the declarations or the KBs have changed
// since. The sources are not read: the records are those that were reviewed.
func (r *Run) Resume(ctx context.Context, saved *planner.Saved) (*planner.Plan, schema.Diagnostics) {
	declarations, err := r.declarationsDigest()
	if err != nil {
		return nil, schema.Diagnose(err)
	}
	if declarations != saved.Declarations {
		return nil, schema.Diagnostics{planner.Stale("the declarations have")}
	}
	r.resumed, r.AllowEmpty = true, true // Whatever it destroys was allowed when it was made.
	plan, diagnostics := r.Plan(ctx, saved.Goal())
	if plan != nil && plan.Against != saved.Against {
		return nil, schema.Diagnostics{planner.Stale("the KBs have")}
	}
	return plan, diagnostics
}

// declarationsDigest covers what the declarations and their templates mean, not
// how they are laid out.
func (r *Run) declarationsDigest() (schema.Digest, error) {
	templates := map[string]string{}
	for _, subagent := range r.Project.Subagents {
		if subagent.PromptTemplate.Text != "" {
			// One that cannot be read counts as empty: a run for other subagents does not need it.
			file, _ := source.ReadInside(r.Catalog.Tree, subagent.PromptTemplate)
			templates[subagent.PromptTemplate.Text] = file.Text
		}
	}
	content, err := json.Marshal(struct {
		Project   *schema.Project
		Templates map[string]string
	}{r.Project, templates})
	return sha256.Sum256(content), err
}
