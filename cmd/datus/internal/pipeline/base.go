package pipeline

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/datus/datus/cmd/datus/internal/git"
	"github.com/datus/datus/compiler"
	"github.com/datus/datus/compiler/catalog"
	"github.com/datus/datus/compiler/source"
	"github.com/datus/datus/planner"
	"github.com/datus/datus/schema"
)

// Base is the project as another commit declares it. Nothing that is wrong with
// it is an error, so that a pull request can repair it.
type Base struct {
	// Project is empty if the commit has none, or one that does not load.
	Project *schema.Project
	// Warnings says where the comparison is not with quite what the commit declares.
	Warnings schema.Diagnostics

	tree    *git.Tree
	sources catalog.Sources
}

// OpenBase loads the declarations of the commit that ref names. The caller closes
// it before trusting a plan: only then is it known that the clone had every file.
func (w *Workspace) OpenBase(ctx context.Context, ref string) (*Base, error) {
	tree, err := git.Open(ctx, w.Dir, ref)
	if err != nil {
		return nil, err
	}
	then := *w
	then.Tree = tree
	base := &Base{Project: &schema.Project{}, tree: tree, sources: then.Sources}
	if tree.Committed(source.ProjectFile) {
		base.load(ctx, &then)
	}
	for _, namespace := range base.Project.Namespaces {
		if namespace.Database != nil {
			base.borrowDatabase(w.Dir, namespace)
		}
	}
	return base, nil
}

// Commit is the full ID of the base.
func (b *Base) Commit() string { return b.tree.Commit }

// Close removes what was copied out of the commit.
func (b *Base) Close() error { return b.tree.Close() }

func (b *Base) warn(detail, format string, args ...any) {
	b.Warnings = append(b.Warnings, schema.Warningf(schema.CodeBase, schema.Position{}, format, args...).WithDetail(detail))
}

// cause words the first of the base's errors. Its position is not one in today's files.
func cause(diagnostics schema.Diagnostics) string {
	return "Its first error is: " + diagnostics.Sorted()[0].Error() + "."
}

func (b *Base) load(ctx context.Context, then *Workspace) {
	run, diagnostics := then.Load(ctx)
	known := slices.DeleteFunc(slices.Clone(then.Tags), func(tag string) bool {
		key, _, _ := strings.Cut(tag, "=")
		return slices.ContainsFunc(diagnostics, func(d schema.Diagnostic) bool { return d.Summary == fmt.Sprintf("unknown tag %q", key) })
	})
	if len(known) < len(then.Tags) {
		added := slices.DeleteFunc(slices.Clone(then.Tags), func(tag string) bool { return slices.Contains(known, tag) })
		b.warn("It does not declare the tag yet.", "the base is read without -t %s", strings.Join(added, " -t "))
		then.Tags = known
		run, diagnostics = then.Load(ctx)
	}
	if run == nil {
		b.warn(cause(diagnostics), "the base does not load, so it counts as empty")
		return
	}
	b.Project = run.Project
}

// borrowDatabase has the base read from the disk a database that is not under
// version control. Like a live one, it is then the same on both sides.
func (b *Base) borrowDatabase(disk source.Disk, namespace *schema.Namespace) {
	var names []string
	switch database := namespace.Database; {
	case database.Type.Live():
		if snapshot := catalog.SnapshotFile(namespace.Name); b.sources.Offline {
			b.borrowSnapshot(snapshot)
		}
	case database.Type == schema.DBT:
		folder := database.Path.Text
		names = []string{folder, path.Join(folder, "manifest.json"), path.Join(folder, "catalog.json")}
	default:
		entries, _ := source.Find(disk, database.Path, func(string) bool { return true }) // The commit may have it still.
		for _, entry := range entries {
			names = append(names, entry.Name)
		}
	}
	for _, name := range names {
		if !b.tree.Tracked(name) {
			b.tree.Borrow(name)
		}
	}
}

// borrowSnapshot keeps a first snapshot from showing every table as newly granted.
func (b *Base) borrowSnapshot(name string) {
	if b.tree.Committed(name) {
		return
	}
	b.tree.Borrow(name)
	if _, err := b.tree.Stat(name); err == nil {
		b.warn("Changes to the database's own schema do not show in this plan.", "the base has no %s, so today's is read for both sides", name)
	}
}

// Plan compares a goal of the run, compiled with these options, with as much of
// the base as resolves.
func (b *Base) Plan(ctx context.Context, run *Run, goal planner.Goal, options compiler.Options) (*planner.Plan, schema.Diagnostics) {
	then := compiler.Compiler{Project: b.Project, Catalog: &catalog.Reader{Sources: b.sources}}
	if options.Targets != nil {
		targets := options.Targets // They may have been spelled in another case then.
		options.Targets = slices.DeleteFunc(b.Project.SubagentNames(), func(declared string) bool {
			return !slices.ContainsFunc(targets, func(name string) bool { return strings.EqualFold(name, declared) })
		})
	}
	result := then.Compile(ctx, options)
	if err := ctx.Err(); err != nil {
		return nil, schema.Diagnose(err)
	}
	if unread := slices.DeleteFunc(slices.Clone(result.Diagnostics), leavesSourcesWhole); len(unread) > 0 {
		b.warn(cause(unread), "the base cannot be read in full, so what it lacks shows as added")
	}
	if was, now := b.Project, run.Project; was.Name != "" && (was.Name != now.Name || was.KBDir != now.KBDir) {
		b.warn("This plan compares the declarations. An apply will not take the KBs of the base for its own.",
			"the project was %q in %s, and is now %q in %s", was.Name, was.KBDir, now.Name, now.KBDir)
	}
	plan, diagnostics := run.Compare(goal, planner.Assume(granted(result.Builds, goal)))
	plan.Policies = planner.DiffPolicies(b.Project.Policies, run.Project.Policies)
	return plan, diagnostics
}

// granted gives the KBs of the base, less what a policy kept back there and the
// goal holds: that could not be applied then, so it is new access now.
func granted(builds []*compiler.Build, goal planner.Goal) []schema.Desired {
	kbs := make([]schema.Desired, len(builds))
	for i, build := range builds {
		kbs[i] = build.Desired
		if len(build.Forbidden) == 0 {
			continue
		}
		if now := slices.IndexFunc(goal.KBs, func(kb schema.Desired) bool { return strings.EqualFold(kb.Name, kbs[i].Name) }); now >= 0 {
			kbs[i].Records = slices.DeleteFunc(kbs[i].Records, func(record *schema.Record) bool {
				return build.Forbidden[record.Key()] && schema.FindRecord(goal.KBs[now].Records, record.Key()) != nil
			})
		}
	}
	return kbs
}

func leavesSourcesWhole(d schema.Diagnostic) bool {
	return d.Severity == schema.Warning ||
		slices.Contains([]schema.Code{schema.CodeMissing, schema.CodeInvalid, schema.CodeAmbiguous, schema.CodePolicy}, d.Code)
}
