package cli

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/datus/datus/cmd/datus/internal/atomicfile"
	"github.com/datus/datus/planner"
	"github.com/datus/datus/planner/render"
)

type planOptions struct {
	selection
	out              string
	detailedExitCode bool
}

func planCommand() command {
	return command{
		name:    "plan",
		summary: "Show what each subagent would gain and lose",
		example: "datus plan\ndatus plan --target sales --out sales.plan",
		declare: func(flags *pflag.FlagSet) action {
			var options planOptions
			options.declare(flags)
			flags.StringVar(&options.out, "out", "", "save the plan in `FILE`, for apply")
			flags.BoolVar(&options.detailedExitCode, "detailed-exitcode", false, "exit with 2 when there are changes")
			declareJSON(flags)
			return options.run
		},
	}
}

func declareJSON(flags *pflag.FlagSet) { flags.Bool("json", false, "print one JSON document") }

func (o *planOptions) run(ctx context.Context, s *session, _ []string) error {
	project, err := s.compile(ctx, o.selection)
	if err != nil {
		return err
	}
	plan, diagnostics := project.Plan(ctx, project.goal())
	if err := s.report(diagnostics); err != nil {
		return err
	}
	if o.out != "" {
		if err := o.save(s, project, plan); err != nil {
			return fmt.Errorf("cannot save the plan: %w", err)
		}
	}
	if s.json {
		err = printJSON(s, render.NewPlanDocument(plan, s.diagnostics))
	} else {
		err = s.print(render.Text(plan, s.style(s.Stdout)))
	}
	if err == nil && o.detailedExitCode && !plan.Empty() {
		return errChanges
	}
	return err
}

func (o *planOptions) save(s *session, project compiled, plan *planner.Plan) error {
	content, err := project.Save(plan)
	if err != nil {
		return err
	}
	return atomicfile.Write(s.workspace.Dir.Path(o.out), content)
}
