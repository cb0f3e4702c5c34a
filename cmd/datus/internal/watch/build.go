package watch

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/datus/datus/cmd/datus/internal/pipeline"
	"github.com/datus/datus/compiler"
	"github.com/datus/datus/compiler/catalog"
	"github.com/datus/datus/planner"
	"github.com/datus/datus/schema"
)

// build is one pass through the pipeline.
type build struct {
	// run is nil if the declarations do not load.
	run *pipeline.Run
	// plan is what is to be written and, after apply, what was.
	plan        planner.Plan
	diagnostics schema.Diagnostics
	skipped     []catalog.Skip
	pending     Pending
	// contended is set if another writer was in the way.
	contended bool
	took      time.Duration
}

// plan finds what can be written now, and what must wait.
func (w *watcher) plan(ctx context.Context) *build {
	b := &build{}
	if b.run, b.diagnostics = w.workspace.LoadChecked(ctx); b.run == nil {
		b.pending.Everything = true
	} else {
		w.inputs.ignore(b.run.Store)
		w.compile(ctx, b)
	}
	b.diagnostics = append(b.diagnostics, w.tree.unwatched()...).Sorted()
	return b
}

func (w *watcher) compile(ctx context.Context, b *build) {
	result := b.run.Compile(ctx, compiler.Options{Tolerance: w.Tolerance})
	b.diagnostics, b.skipped = append(b.diagnostics, result.Diagnostics...), result.Skipped
	if w.Strict && slices.ContainsFunc(b.diagnostics, isWarning) {
		for i := range b.diagnostics {
			b.diagnostics[i].Severity = schema.Error
		}
		b.pending.Everything = true
		return
	}

	goal := planner.Goal{Destroys: func(name string) bool {
		return !slices.ContainsFunc(b.pending.Failed, func(failed string) bool { return strings.EqualFold(failed, name) })
	}}
	for _, compiled := range result.Builds {
		if compiled.Failed() {
			b.pending.Failed = append(b.pending.Failed, compiled.Subagent.Name)
		} else {
			goal.KBs = append(goal.KBs, compiled.Desired)
		}
	}
	// Where nothing may be destroyed, an empty project needs no refusal of its own.
	b.run.AllowEmpty = w.AllowEmpty || !w.AllowDestroy
	plan, diagnostics := b.run.Plan(ctx, goal)
	if b.diagnostics = append(b.diagnostics, diagnostics...); plan == nil {
		b.pending.Everything = true
		return
	}
	if !w.AllowDestroy {
		b.pending.Undeclared = changeNames(plan.Withhold(planner.Delete))
	}
	b.plan = *plan
}

// apply writes the plan, or makes it pending. It fails only if ctx cut it short.
func (w *watcher) apply(ctx context.Context, b *build) error {
	if b.plan.Empty() {
		return nil
	}
	err := b.run.Lock(ctx, w.Purpose, w.LockTimeout)
	if err == nil {
		err = errors.Join(b.run.Apply(ctx, &b.plan), b.run.Close())
	}
	if err == nil || ctx.Err() != nil {
		return err
	}
	failure := schema.Diagnose(err)
	b.contended = failure[0].Code == schema.CodeLocked || failure[0].Code == schema.CodeStalePlan
	if b.contended {
		b.pending.Waiting, b.pending.WaitingFor = changeNames(b.plan.Changes), failure[0].Summary
	} else {
		b.pending.Failed = slices.Sorted(slices.Values(append(b.pending.Failed, changeNames(b.plan.Changes)...)))
		b.diagnostics = append(b.diagnostics, failure...).Sorted()
	}
	b.plan = planner.Plan{}
	return nil
}

// runaway gives the error of work that is still running, if there is one.
func (b *build) runaway() error {
	for _, diagnostic := range b.diagnostics {
		if diagnostic.Runaway {
			return diagnostic.WithDetail("That work cannot be stopped, so watch ends here. Mend the file and start it again.")
		}
	}
	return nil
}

func isWarning(diagnostic schema.Diagnostic) bool { return diagnostic.Severity == schema.Warning }

func changeNames(changes []planner.Change) []string {
	var names []string
	for _, change := range changes {
		names = append(names, change.Name)
	}
	return names
}
