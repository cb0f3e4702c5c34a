package config

import (
	"strconv"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/datus/datus/schema"
)

// boundRepetition adds constraints to the expressions that repeat text or lists.
// These ask for all their memory at once, and the runtime would end the process
// before the guard had seen it grow.
func (d *document) boundRepetition() {
	d.bounds = map[int]schema.Diagnostic{}
	ast.Walk(d.syntax, nil, func(n ast.Node) {
		switch n := n.(type) {
		case *ast.BinaryExpr:
			if n.Op == token.MUL {
				n.X = ast.NewBinExpr(token.AND, n.X, builtin("number", n.OpPos))
				n.Y = ast.NewBinExpr(token.AND, n.Y, builtin("number", n.OpPos))
				d.bounds[n.OpPos.Offset()] = schema.Errorf(schema.CodeDeclaration, position(n.OpPos), "only numbers can be multiplied").
					WithDetail("To repeat text, use strings.Repeat.")
			}
		case *ast.CallExpr:
			if function, ok := n.Fun.(*ast.SelectorExpr); ok && len(n.Args) == 2 {
				if name, _, _ := ast.LabelName(function.Sel); name == "Repeat" {
					d.boundCount(n)
				}
			}
		}
	})
}

// boundCount turns Repeat(x, n) into Repeat(x, n & <=limit/(len(x)+1/2)); the half keeps the divisor above 0.
func (d *document) boundCount(call *ast.CallExpr) {
	size := ast.NewBinExpr(token.ADD, ast.NewCall(builtin("len", call.Lparen), call.Args[0]), ast.NewLit(token.FLOAT, "0.5"))
	most := ast.NewBinExpr(token.QUO, ast.NewLit(token.INT, strconv.Itoa(maxRepeated)), size)
	call.Args[1] = ast.NewBinExpr(token.AND, call.Args[1], &ast.UnaryExpr{OpPos: call.Lparen, Op: token.LEQ, X: most})
	d.bounds[call.Lparen.Offset()] = schema.Errorf(schema.CodeLimit, position(call.Pos()), "Repeat would make about %d bytes or items, or more", maxRepeated).
		WithDetail("Repeat less.")
}

// builtin refers to one of CUE's own names, whatever the user has declared.
func builtin(name string, pos token.Pos) *ast.Ident {
	ident := ast.NewPredeclared(name)
	ident.NamePos = pos
	return ident
}

// repetitionRefused returns the diagnostic for an error that one of those constraints caused.
func (r *reader) repetitionRefused(message string, positions []token.Pos) (schema.Diagnostic, bool) {
	if !strings.Contains(message, "out of bound") && !strings.Contains(message, "and number") {
		return schema.Diagnostic{}, false
	}
	for _, pos := range positions {
		if document := r.documents[pos.Filename()]; document != nil {
			if refusal, ok := document.bounds[pos.Offset()]; ok {
				return refusal, true
			}
		}
	}
	return schema.Diagnostic{}, false
}
