package cli

import (
	"bufio"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/datus/datus/cmd/datus/internal/pipeline"
	"github.com/datus/datus/planner"
	"github.com/datus/datus/planner/render"
	"github.com/datus/datus/schema"
)

// approval is the flags of a command that changes KBs.
type approval struct {
	auto        bool
	lockTimeout time.Duration
}

func (a *approval) declare(flags *pflag.FlagSet) {
	flags.BoolVar(&a.auto, "auto-approve", false, "do not ask before changing anything")
	declareLockTimeout(flags, &a.lockTimeout)
}

func declareLockTimeout(flags *pflag.FlagSet, timeout *time.Duration) {
	flags.DurationVar(timeout, "lock-timeout", 0, "wait up to `DURATION` for another writer")
}

// converge makes a plan, shows it, has it approved and applies it.
func (s *session) converge(
	ctx context.Context, run *pipeline.Run, approval approval, makePlan func() (*planner.Plan, schema.Diagnostics),
) error {
	return s.convergeWith(ctx, run, approval, pendingEdit{}, makePlan)
}

// pendingEdit is an edit of the project's files that stands or falls with a plan.
type pendingEdit struct {
	pipeline.Edit
	// retry is the command that finishes the job, once the files are saved.
	retry string
}

// convergeWith also shows an edit, and saves it under the lock, just before applying.
func (s *session) convergeWith(
	ctx context.Context, run *pipeline.Run, approval approval, edit pendingEdit, makePlan func() (*planner.Plan, schema.Diagnostics),
) (err error) {
	defer func() { err = errors.Join(err, run.Close()) }()
	// With nobody to wait for, plan under the lock, so that no other writer can make
	// the plan stale. A person at the prompt keeps no one waiting.
	if approval.auto {
		if err := run.Lock(ctx, s.purpose, approval.lockTimeout); err != nil {
			return err
		}
	}
	plan, diagnostics := makePlan()
	if err := s.report(diagnostics); err != nil {
		return err
	}
	asks := !approval.auto && (!plan.Empty() || len(edit.Changes) > 0)
	if !s.json {
		err = s.print(edit.text(plan, s.style(s.Stdout)) + "\n")
	} else if asks {
		s.note(edit.text(plan, s.style(s.Stderr)) + "\n")
	}
	if err == nil && asks {
		err = s.confirm(ctx, "Apply these changes?")
	}
	if err == nil {
		err = run.Lock(ctx, s.purpose, approval.lockTimeout)
	}
	if err == nil {
		err = edit.carryOut(ctx, run, plan)
	}
	if err != nil {
		return err
	}
	if s.json {
		return printJSON(s, render.NewPlanDocument(plan, s.diagnostics))
	}
	return s.print(render.Applied(plan, s.style(s.Stdout)))
}

func (p pendingEdit) text(plan *planner.Plan, style render.Style) string {
	if len(p.Changes) > 0 && plan.Empty() {
		return editText(p.Edit, style) + "No KB changes.\n"
	}
	return editText(p.Edit, style) + render.Text(plan, style)
}

func (p pendingEdit) carryOut(ctx context.Context, run *pipeline.Run, plan *planner.Plan) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := p.Save(); err != nil {
		return err
	}
	err := run.Apply(ctx, plan)
	if err == nil || len(p.Changes) == 0 {
		return err
	}
	return append(schema.Diagnose(err), schema.Errorf(schema.CodeFailed, schema.Position{}, "the files were saved, but the KB was not brought up to date").
		WithDetail("To finish, run `"+p.retry+"`."))
}

// confirm asks a question, and returns an error unless the answer is "yes".
func (s *session) confirm(ctx context.Context, question string) error {
	s.note(s.style(s.Stderr).Paint(render.Bold, question) + ` Only "yes" is accepted: `)
	defer s.note("\n")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(s.Stdin).ReadString('\n') // A last line need not end.
		answers <- line
	}()
	cancelled := schema.Errorf(schema.CodeFailed, schema.Position{}, "cancelled; nothing was changed")
	select {
	case <-ctx.Done():
		return cancelled
	case answer := <-answers:
		switch {
		case strings.TrimSpace(answer) == "yes":
			return nil
		case answer == "":
			return usageError("the input ended before an answer").WithDetail("Nothing was changed. To go ahead without asking, pass --auto-approve.")
		default:
			return cancelled
		}
	}
}
