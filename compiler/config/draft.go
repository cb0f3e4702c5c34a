package config

import (
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"

	"github.com/datus/datus/compiler/source"
	"github.com/datus/datus/schema"
)

// draft is the files while they are edited. Each edit splices text and parses
// the file again, so all that is not edited stays byte for byte.
type draft struct {
	documents []*document
	originals map[string]string
	created   []Change
}

// newDraft takes files that are known to parse.
func newDraft(files []source.File) *draft {
	found := newFindings(files)
	return &draft{documents: parseAll(files, found), originals: found.texts}
}

// first finds a declaration of the path, preferring one in the subagent's own file.
func (d *draft) first(path ...string) (in *document, first *declaration) {
	for _, document := range d.documents {
		if found := document.find(path...); found != nil && (first == nil || document.Name == subagentFile(path[1])) {
			in, first = document, found[0]
		}
	}
	return in, first
}

// apply makes splices that do not overlap, given in the order of the text.
func (d *draft) apply(target *document, splices ...splice) error {
	file := target.File
	for _, s := range slices.Backward(splices) {
		file.Text = file.Text[:s.start] + s.text + file.Text[s.end:]
	}
	edited, problems := parse(file)
	if problems != nil {
		return schema.Errorf(schema.CodeFailed, target.At(splices[0].start), "the file cannot be edited here").WithDetail("Make the change in an editor.")
	}
	*target = *edited
	return nil
}

// rewrite offers each declaration of the path to change, and makes the splices that it wants.
func (d *draft) rewrite(path []string, change func(*document, *declaration) (s splice, wanted bool)) error {
	for _, document := range d.documents {
		var splices []splice
		for _, declared := range document.find(path...) {
			if s, wanted := change(document, declared); wanted {
				splices = append(splices, s)
			}
		}
		if splices == nil {
			continue
		}
		if err := d.apply(document, splices...); err != nil {
			return err
		}
	}
	return nil
}

// remove cuts out each declaration of the path, and the imports that only they used.
func (d *draft) remove(cut func(*document, *declaration) splice, path ...string) error {
	for _, document := range d.documents {
		for found := document.find(path...); found != nil; found = document.find(path...) {
			if err := d.apply(document, cut(document, found[0])); err != nil {
				return err
			}
		}
		if !d.edited(document) {
			continue
		}
		for unused := document.unusedImport(); unused != nil; unused = document.unusedImport() {
			if err := d.apply(document, document.deleteNode(unused)); err != nil {
				return err
			}
		}
		if document.empty() && (document.Name == mainFile || document.hasLooseComments()) {
			// A file that declares nothing would not load.
			end := len(strings.TrimRight(document.Text, "\n"))
			if err := d.apply(document, splice{end, len(document.Text), "\n\nsubagents: {}\n"}); err != nil {
				return err
			}
		}
	}
	return nil
}

// unusedImport returns an import that nothing refers to, with its declaration if it is the only one.
func (d *document) unusedImport() ast.Node {
	used := map[ast.Node]bool{}
	ast.Walk(d.syntax, nil, func(n ast.Node) {
		if ident, ok := n.(*ast.Ident); ok {
			used[ident.Node] = true
		}
	})
	for declaration := range d.syntax.ImportDecls() {
		for _, spec := range declaration.Specs {
			switch {
			case used[spec]:
			case len(declaration.Specs) == 1:
				return declaration
			default:
				return spec
			}
		}
	}
	return nil
}

// hasLooseComments reports whether an empty file has comments below its package line.
func (d *document) hasLooseComments() bool {
	clause := slices.IndexFunc(d.syntax.Decls, func(decl ast.Decl) bool {
		_, ok := decl.(*ast.Package)
		return ok
	})
	return strings.Contains(d.Text[d.syntax.Decls[clause].End().Offset():], "//")
}

func (d *draft) edited(document *document) bool { return document.Text != d.originals[document.Name] }

func (d *draft) files() (files []source.File) {
	for _, document := range d.documents {
		if !document.empty() {
			files = append(files, document.File)
		}
	}
	return files
}

// before maps a place in the draft to the file as the user has it, by the text of its line.
func (d *draft) before(at schema.Position) schema.Position {
	i := slices.IndexFunc(d.documents, func(document *document) bool { return document.Name == at.File })
	if i < 0 || at.Line == 0 {
		return at
	}
	now, then := strings.Split(d.documents[i].Text, "\n"), strings.Split(d.originals[at.File], "\n")
	line := now[at.Line-1]
	// Edits move the line by at most the number of lines that they add or remove.
	shift := len(then) - len(now)
	for _, number := range []int{at.Line, at.Line + shift} {
		if number >= 1 && number <= len(then) && then[number-1] == line {
			at.Line = number
			return at
		}
	}
	if index := slices.Index(then, line); index >= 0 {
		at.Line = index + 1
		return at
	}
	return schema.Position{File: at.File}
}

// changes lists the files that differ. One that was formatted stays so.
func (d *draft) changes() []Change {
	changes := d.created
	for _, document := range d.documents {
		if !d.edited(document) {
			continue
		}
		if document.empty() {
			changes = append(changes, Change{Name: document.Name, Delete: true})
			continue
		}
		change := Change{Name: document.Name, Text: document.Text}
		original := source.File{Name: document.Name, Text: d.originals[document.Name]}
		if formatted, _ := Format(original); formatted == original.Text {
			if text, problems := Format(document.File); problems == nil {
				change.Text = text
			}
		}
		changes = append(changes, change)
	}
	return changes
}
