package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/datus/datus/cmd/datus/internal/pipeline"
	"github.com/datus/datus/compiler"
	"github.com/datus/datus/schema"
)

// proposeAgainstBase plans against a commit, and looks at no KB.
func (o *planOptions) proposeAgainstBase(ctx context.Context, s *session) (proposal, error) {
	s.workspace.Offline = o.offline
	run, diagnostics := s.workspace.Load(ctx)
	if run == nil {
		return proposal{}, s.report(diagnostics)
	}
	made := proposal{compiled: compiled{Run: run}}
	base, err := s.workspace.OpenBase(ctx, o.base)
	if err != nil {
		return made, err
	}
	made.commit = base.Commit()
	project, err := s.compileBeside(ctx, o.selection, run, base.Project)
	if !o.goesOn(project, err) {
		return made, cmp.Or(base.Close(), err)
	}
	plan, diagnostics := base.Plan(ctx, project.Run, project.goal(), project.options)
	if err := cmp.Or(ctx.Err(), base.Close()); err != nil {
		return made, err
	}
	if !diagnostics.HasErrors() {
		made.plan = plan
	}
	err = cmp.Or(s.report(diagnostics), err)
	s.strict = false // A pull request cannot change its base.
	return made, cmp.Or(s.report(base.Warnings), err)
}

// compileBeside is compile, where a target may also be a subagent that only the base declares.
func (s *session) compileBeside(ctx context.Context, selected selection, run *pipeline.Run, base *schema.Project) (compiled, error) {
	if selected.targets == nil {
		return s.compile(ctx, selected)
	}
	targets := selected.targets
	if len(targets) == 0 {
		targets = []string{""}
	}
	for _, name := range targets {
		if one := []string{name}; len(pipeline.Spell(one, run.Project))+len(pipeline.Spell(one, base)) == 0 {
			return compiled{}, pipeline.UnknownName("subagent", name, slices.Concat(run.Project.SubagentNames(), base.SubagentNames()))
		}
	}
	run.AllowEmpty = selected.allowEmpty
	project := compiled{Run: run, options: compiler.Options{Components: selected.components}, result: &compiler.Result{}}
	var err error
	if selected.targets = pipeline.Spell(targets, run.Project); len(selected.targets) > 0 {
		project, err = s.compile(ctx, selected)
	}
	project.options.Targets = slices.Concat(selected.targets, pipeline.Spell(targets, base))
	return project, err
}
