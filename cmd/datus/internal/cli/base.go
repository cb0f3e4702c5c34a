package cli

import (
	"cmp"
	"context"
)

// proposeAgainstBase plans against a commit, and looks at no KB.
func (o *planOptions) proposeAgainstBase(ctx context.Context, s *session) (proposal, error) {
	run, diagnostics := s.loadSelected(ctx, o.selection)
	if run == nil {
		return proposal{}, s.report(diagnostics)
	}
	made := proposal{compiled: compiled{Run: run}}
	base, err := s.workspace.OpenBase(ctx, o.base)
	if err != nil {
		return made, err
	}
	made.commit = base.Commit()
	project, err := s.compileRun(ctx, o.selection, run, diagnostics, base.Project.SubagentNames())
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
