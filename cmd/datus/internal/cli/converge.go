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
	asks := !approval.auto && !plan.Empty()
	if !s.json {
		err = s.print(render.Text(plan, s.style(s.Stdout)) + "\n")
	} else if asks {
		s.note(render.Text(plan, s.style(s.Stderr)) + "\n")
	}
	if err == nil && asks {
		err = s.confirm(ctx, "Apply these changes?")
	}
	if err == nil {
		err = run.Lock(ctx, s.purpose, approval.lockTimeout)
	}
	if err == nil {
		err = run.Apply(ctx, plan)
	}
	if err != nil {
		return err
	}
	if s.json {
		return printJSON(s, render.NewPlanDocument(plan, s.diagnostics))
	}
	return s.print(render.Applied(plan, s.style(s.Stdout)))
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
