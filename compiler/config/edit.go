package config

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"

	"github.com/datus/datus/compiler/source"
	"github.com/datus/datus/schema"
)

// Fields holds what to set in a subagent. A nil field is left as it is; an
// empty namespace or template takes the field out.
type Fields struct {
	Namespace, Description, PromptTemplate   *string
	Tools, MCP, Rules, Tables, Metrics, SQLs *[]string
}

// Change is a file to write or, with Delete, to remove.
type Change struct {
	Name, Text string
	Delete     bool
}

// settings lists the fields that are given, in the order in which they are written.
func (f Fields) settings() (settings []setting) {
	text := func(value *string, path ...string) {
		if value != nil {
			settings = append(settings, textSetting(*value, path...))
		}
	}
	list := func(value *[]string, path ...string) {
		if value != nil {
			settings = append(settings, listSetting(*value, path...))
		}
	}
	text(f.Namespace, "namespace")
	text(f.Description, "description")
	list(f.Tools, "tools")
	list(f.MCP, "mcp")
	list(f.Rules, "rules")
	text(f.PromptTemplate, "prompt_template")
	list(f.Tables, "scoped_context", "tables")
	list(f.Metrics, "scoped_context", "metrics")
	list(f.SQLs, "scoped_context", "sqls")
	return settings
}

// AddSubagent makes the file of a new subagent. Like the other edits, it needs
// files that evaluate, and leaves it to Load to judge the values that it writes.
func AddSubagent(ctx context.Context, files []source.File, tags []string, name string, fields Fields) ([]Change, schema.Diagnostics) {
	return edit(ctx, files, tags, func(draft *draft, root *node) error {
		if !schema.ValidName(name) {
			return invalidName("subagent", name, schema.Position{})
		}
		for _, existing := range root.get("subagents").names() {
			if schema.Fold(existing) == schema.Fold(name) {
				return schema.Errorf(schema.CodeDuplicate, root.get("subagents", existing).at, "subagent %q already exists", existing).
					WithDetail("Update it, or choose another name. Names are unique ignoring case.")
			}
		}
		for _, file := range files {
			if schema.Fold(file.Name) == schema.Fold(subagentFile(name)) {
				return schema.Errorf(schema.CodeDuplicate, schema.Position{File: file.Name}, "the file for subagent %q already exists", name).
					WithDetail("Rename the file, or choose another name.")
			}
		}
		text, err := renderFile([]section{{path: []string{"subagents", name}, settings: fields.settings()}}, nil)
		draft.created = append(draft.created, Change{Name: subagentFile(name), Text: text})
		return err
	})
}

// UpdateSubagent sets fields where the subagent writes them out. It refuses to
// replace a value that is computed or shared.
func UpdateSubagent(ctx context.Context, files []source.File, tags []string, name string, fields Fields) ([]Change, schema.Diagnostics) {
	return edit(ctx, files, tags, func(draft *draft, root *node) error {
		subagent, err := findSubagent(root, name)
		if err != nil {
			return err
		}
		changed := slices.DeleteFunc(fields.settings(), func(s setting) bool { return s.holdsIn(root, name) })
		if len(changed) == 0 {
			return nil
		}
		if _, declared := draft.first("subagents", name); declared == nil {
			return notWrittenOut(name, subagent.at)
		}
		for _, setting := range changed {
			if err := draft.set([]string{"subagents", name}, setting); err != nil {
				return err
			}
		}
		return checkUpdate(draft, tags, name, subagent, changed)
	})
}

// checkUpdate evaluates the edited files, since only CUE can tell a default,
// which gives way, from a value that does not.
func checkUpdate(draft *draft, tags []string, name string, before *node, changed []setting) error {
	after, found := evaluate(draft.files(), tags)
	if after == nil {
		return found.diagnostics()
	}
	var refusals schema.Diagnostics
	for _, setting := range changed {
		if previous := before.get(setting.path...); previous != nil && !setting.holdsIn(after, name) {
			refusals = append(refusals, notLiteral(setting, previous.at))
		}
	}
	if refusals != nil {
		return refusals
	}
	if found.any() {
		return found.diagnostics()
	}
	return nil
}

// edit lets change work on a draft of files that evaluate to root.
func edit(ctx context.Context, files []source.File, tags []string, change func(draft *draft, root *node) error) ([]Change, schema.Diagnostics) {
	return guarded(ctx, func() ([]Change, schema.Diagnostics) {
		root, found := evaluate(files, tags)
		if found.any() {
			return nil, found.diagnostics()
		}
		draft := newDraft(files)
		if err := change(draft, root); err != nil {
			return nil, schema.Diagnose(err)
		}
		return draft.changes(), nil
	})
}

func findSubagent(root *node, name string) (*node, error) {
	if subagent := root.get("subagents", name); subagent != nil {
		return subagent, nil
	}
	return nil, unknownMember("subagents", schema.Declared{Text: name}, root.get("subagents").names())
}

func notWrittenOut(name string, at schema.Position) schema.Diagnostic {
	return schema.Errorf(schema.CodeDeclaration, at, "subagent %q is made by a loop, a condition or a reference", name).
		WithDetail(fmt.Sprintf("It is defined at %s. Edit it there.", at))
}

func notLiteral(s setting, at schema.Position) schema.Diagnostic {
	return schema.Errorf(schema.CodeDeclaration, at, "the value of %s is computed or shared, and is not overwritten", strings.Join(s.path, ".")).
		WithDetail(fmt.Sprintf("It is defined at %s. Edit it there.", at))
}

// notLiteralIn is notLiteral for a field that may refer to a value elsewhere, whose place it adds.
func (d *draft) notLiteralIn(declared *declaration, s setting) schema.Diagnostic {
	refusal := notLiteral(s, d.before(position(declared.Value.Pos())))
	if name, definition := d.firstReference(declared.Value); definition != nil {
		refusal.Detail = fmt.Sprintf("It is set at %s from %s, which is defined at %s. Edit it in either place.",
			refusal.Position, name, d.before(position(definition.Pos())))
	}
	return refusal
}

// set writes a setting into the struct at owner, which is declared somewhere.
func (d *draft) set(owner []string, s setting) error {
	path := slices.Concat(owner, s.path)
	for _, field := range d.conditional(path...) {
		if !leavesOpen(field.Value) {
			return notLiteral(s, d.before(position(field.Value.Pos())))
		}
	}
	written := false
	for _, document := range d.documents {
		for _, declared := range document.find(path...) {
			if !isLiteral(declared.Field) {
				return d.notLiteralIn(declared, s)
			}
			written = true
		}
	}
	switch {
	case !s.list && s.empty() && s.path[0] != "description":
		return d.remove((*document).clearField, path...)
	case written:
		return d.rewrite(path, func(document *document, declared *declaration) (splice, bool) {
			return document.replaceValue(declared, s), true
		})
	}
	for depth := len(path) - 1; ; depth-- {
		if document, declared := d.first(path[:depth]...); declared != nil {
			s.path = path[depth:]
			return d.apply(document, document.insertField(declared, s))
		}
	}
}

// isLiteral reports whether the field is a plain string or a list of them, with no tag.
func isLiteral(field *ast.Field) bool {
	_, plain := stringOf(field.Value)
	if list, ok := field.Value.(*ast.ListLit); ok {
		plain = !slices.ContainsFunc(list.Elts, func(item ast.Expr) bool {
			_, ok := stringOf(item)
			return !ok
		})
	}
	return plain && len(tagAttributes(field)) == 0
}
