package config

import (
	"context"
	"fmt"
	"slices"

	"cuelang.org/go/cue/ast"

	"github.com/datus/datus/compiler/source"
	"github.com/datus/datus/schema"
)

// RemoveSubagent deletes every declaration of the subagent, and its name from
// the allow lists that policies write out.
func RemoveSubagent(ctx context.Context, files []source.File, tags []string, name string) ([]Change, schema.Diagnostics) {
	return edit(ctx, files, tags, func(draft *draft, root *node) error {
		if _, err := findSubagent(root, name); err != nil {
			return err
		}
		if err := draft.remove((*document).deleteField, "subagents", name); err != nil {
			return err
		}
		if err := draft.disallow(name); err != nil {
			return err
		}
		after, found := evaluate(draft.files(), tags)
		if remaining := after.get("subagents", name); remaining != nil {
			return notWrittenOut(name, draft.before(remaining.at))
		}
		if mention := draft.conditionalMention(name); mention != nil {
			at := draft.before(position(mention.Pos()))
			return schema.Errorf(schema.CodeDeclaration, at, "subagent %q is also named in a condition or a loop", name).
				WithDetail(fmt.Sprintf("Take it out at %s first.", at))
		}
		if after != nil {
			newProject(after, found)
		}

		// What is broken now, and was not before, referred to the subagent.
		earlier := newFindings(files)
		newProject(root, earlier)
		var problems schema.Diagnostics
		for _, problem := range found.diagnostics() {
			same := func(old schema.Diagnostic) bool { return old.Summary == problem.Summary }
			if problem.Severity == schema.Error && !slices.ContainsFunc(earlier.list, same) {
				problem.Position = draft.before(problem.Position)
				problem.Detail = fmt.Sprintf("This is what removing %q would cause; change it first.", name)
				problems = append(problems, problem)
			}
		}
		if problems != nil {
			return problems
		}
		return nil
	})
}

// disallow takes a name out of the policies' allow lists.
func (d *draft) disallow(name string) error {
	return d.rewrite([]string{"policies", anyName, "allow"}, func(document *document, declared *declaration) (splice, bool) {
		list, ok := declared.Value.(*ast.ListLit)
		if !ok {
			return splice{}, false
		}
		layout := document.layoutOf(list)
		others := slices.DeleteFunc(slices.Clone(layout.items), func(item listItem) bool { return item.plain && item.text == name })
		return document.replaceList(list, layout.with(others)), len(others) < len(list.Elts)
	})
}

// conditionalMention finds where a condition or a loop declares or allows the subagent.
func (d *draft) conditionalMention(name string) ast.Node {
	if fields := d.conditional("subagents", name); fields != nil {
		return fields[0]
	}
	for _, allow := range d.conditional("policies", anyName, "allow") {
		if list, ok := allow.Value.(*ast.ListLit); ok {
			for _, item := range list.Elts {
				if text, _ := stringOf(item); text == name {
					return item
				}
			}
		}
	}
	return nil
}
