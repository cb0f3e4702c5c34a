package config

import (
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/token"

	"github.com/datus/datus/schema"
)

// declaration is a field that is written out at its own path: not in a
// definition, a comprehension or a pattern.
type declaration struct {
	*ast.Field
	// parent is nil at the top of a file.
	parent *declaration
}

// anyName stands for every field in a path given to find.
const anyName = "*"

// find lists the declarations of a path, in the order of the text.
func (d *document) find(path ...string) []*declaration {
	return findIn(d.syntax.Decls, nil, path)
}

func findIn(decls []ast.Decl, parent *declaration, path []string) (found []*declaration) {
	for _, decl := range decls {
		switch decl := decl.(type) {
		case *ast.EmbedDecl:
			for _, block := range blocksOf(decl.Expr) {
				found = append(found, findIn(block.Elts, parent, path)...)
			}
		case *ast.Field:
			if decl.Constraint != token.ILLEGAL || path[0] != anyName && labelOf(decl) != path[0] {
				continue
			}
			match := &declaration{Field: decl, parent: parent}
			if len(path) == 1 {
				found = append(found, match)
				continue
			}
			for _, block := range blocksOf(decl.Value) {
				found = append(found, findIn(block.Elts, match, path[1:])...)
			}
		}
	}
	return found
}

// blocksOf lists the struct literals that are unified in expr, as in #Base & {...}.
func blocksOf(expr ast.Expr) []*ast.StructLit {
	switch expr := expr.(type) {
	case *ast.StructLit:
		return []*ast.StructLit{expr}
	case *ast.ParenExpr:
		return blocksOf(expr.X)
	case *ast.Alias:
		return blocksOf(expr.Expr)
	case *ast.BinaryExpr:
		if expr.Op == token.AND {
			return append(blocksOf(expr.X), blocksOf(expr.Y)...)
		}
	}
	return nil
}

// labelOf is empty for a label that is computed.
func labelOf(field *ast.Field) string {
	name, _, _ := ast.LabelName(field.Label)
	return name
}

// usersOwn reports whether the name is that of a definition or a hidden field.
func usersOwn(name string) bool { return strings.HasPrefix(name, "#") || strings.HasPrefix(name, "_") }

// stringOf returns the text of a plain string literal.
func stringOf(n ast.Node) (string, bool) {
	lit, ok := n.(*ast.BasicLit)
	if !ok || lit.Kind != token.STRING {
		return "", false
	}
	text, err := literal.Unquote(lit.Value)
	return text, err == nil
}

// member is one of the named things of a project, such as {"subagents", "sales"}.
type member struct{ group, name string }

// namedPlaces finds where each member is first declared. CUE's own answer may
// be a pattern that applies to all of them.
func namedPlaces(documents []*document) map[member]schema.Position {
	places := map[member]schema.Position{}
	for _, document := range documents {
		for _, declared := range document.find(anyName, anyName) {
			key := member{labelOf(declared.parent.Field), labelOf(declared.Field)}
			if _, known := places[key]; !known {
				places[key] = position(declared.Pos())
			}
		}
	}
	return places
}
