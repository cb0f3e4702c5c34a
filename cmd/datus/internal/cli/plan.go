package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/datus/datus/cmd/datus/internal/atomicfile"
	"github.com/datus/datus/planner"
	"github.com/datus/datus/planner/render"
	"github.com/datus/datus/schema"
)

type planOptions struct {
	selection
	out, base                  string
	markdown, detailedExitCode bool
}

// proposal is how far planning came. The plan may be set in spite of errors, but
// only of those that leave it true.
type proposal struct {
	compiled
	plan *planner.Plan
	// commit is the ID of the base, if there is one.
	commit string
}

func planCommand() command {
	return command{
		name:    "plan",
		summary: "Show what each subagent would gain and lose",
		example: "datus plan\ndatus plan --target sales --out sales.plan\ndatus plan --base origin/main --offline --markdown",
		declare: func(flags *pflag.FlagSet) action {
			var options planOptions
			options.declare(flags)
			flags.StringVar(&options.base, "base", "", "compare with the git commit `REF`, not with the KBs")
			flags.StringVar(&options.out, "out", "", "save the plan in `FILE`, for apply")
			flags.BoolVar(&options.detailedExitCode, "detailed-exitcode", false, "exit with 2 when there are changes")
			flags.BoolVar(&options.markdown, "markdown", false, "print a comment for a pull request")
			declareJSON(flags)
			return func(ctx context.Context, s *session, _ []string) error {
				if err := options.check(flags, s.json); err != nil {
					return err
				}
				return options.run(ctx, s)
			}
		},
	}
}

func declareJSON(flags *pflag.FlagSet) { flags.Bool("json", false, "print one JSON document") }

func (o *planOptions) check(flags *pflag.FlagSet, json bool) error {
	switch {
	case o.markdown && json:
		return usageError("--markdown and --json cannot be used together").WithDetail("Run the plan once for each.")
	case flags.Changed("base") && o.base == "": // An empty variable in a script must not change what is compared.
		return usageError("--base is empty").WithDetail("Name a branch, tag or commit, such as origin/main.")
	case o.base != "" && o.out != "":
		return usageError("a plan against --base cannot be saved").
			WithDetail("It compares two commits, not the KBs that apply would change. Leave out --base or --out.")
	}
	return nil
}

func (o *planOptions) run(ctx context.Context, s *session) error {
	made, err := o.propose(ctx, s)
	if err == nil && o.out != "" {
		if err = o.save(s, made); err != nil {
			err = fmt.Errorf("cannot save the plan: %w", err)
		}
	}
	switch {
	case o.markdown:
		err = o.comment(ctx, s, made, err)
	case err != nil:
	case s.json:
		err = printJSON(s, render.NewPlanDocument(made.plan, s.diagnostics))
	default:
		err = s.print(render.Text(made.plan, s.style(s.Stdout)))
	}
	if err == nil && o.detailedExitCode && !made.plan.Empty() {
		return errChanges
	}
	return err
}

func (o *planOptions) propose(ctx context.Context, s *session) (proposal, error) {
	if o.base != "" {
		return o.proposeAgainstBase(ctx, s)
	}
	project, err := s.compile(ctx, o.selection)
	made := proposal{compiled: project}
	if !o.goesOn(project, err) {
		return made, err
	}
	plan, diagnostics := project.Plan(ctx, project.goal())
	if !diagnostics.HasErrors() {
		made.plan = plan
	}
	return made, cmp.Or(s.report(diagnostics), err)
}

// goesOn reports whether a plan is to be made of a compilation. A reviewer is shown
// the changes that break a policy or fail --strict: every source was read in full.
func (o *planOptions) goesOn(project compiled, err error) bool {
	return err == nil || o.markdown && errors.Is(err, errReported) && project.result != nil &&
		!slices.ContainsFunc(project.result.Diagnostics, func(d schema.Diagnostic) bool {
			return d.Severity == schema.Error && d.Code != schema.CodePolicy
		})
}

// comment prints the Markdown, also after a failure: it replaces the last push's.
func (o *planOptions) comment(ctx context.Context, s *session, made proposal, failure error) error {
	if failure != nil {
		s.fail(ctx, failure)
		failure = errReported
	}
	review := render.Review{Folder: s.projectFolder(), Tags: s.tags, Base: made.commit, Plan: made.plan, Diagnostics: s.diagnostics}
	if made.Run != nil {
		review.Project = made.Project.Name
	}
	review.Targets, review.Components = o.targets, o.components
	return cmp.Or(s.print(render.Markdown(review)), failure)
}

func (o *planOptions) save(s *session, made proposal) error {
	path := s.workspace.Dir.Path(o.out)
	// A slip of the hand must not replace a database or a declaration.
	if info, err := os.Stat(path); err == nil && info.Size() > 0 && !isPlanFile(path) {
		return usageError("%s exists and is not a plan file", o.out).WithDetail("It was left as it is. Choose another name, or delete it.")
	}
	content, err := made.Save(made.plan)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, content)
}

func isPlanFile(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return planner.IsSaved(file)
}
