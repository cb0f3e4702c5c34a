package config

import (
	"regexp"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
)

// splice replaces the bytes from start to end.
type splice struct {
	start, end int
	text       string
}

func (d *document) replaceValue(declared *declaration, s setting) splice {
	list, ok := declared.Value.(*ast.ListLit)
	if !ok {
		start := declared.Value.Pos().Offset()
		return splice{start, declared.Value.End().Offset(), s.source(d.indentAt(start))}
	}
	layout := d.layoutOf(list)
	existing := map[string][]listItem{}
	for _, item := range layout.items {
		existing[item.text] = append(existing[item.text], item)
	}
	layout.items = newItems(s.texts)
	for i, text := range s.texts {
		if same := existing[text]; len(same) > 0 {
			layout.items[i], existing[text] = same[0], same[1:]
		}
	}
	return d.replaceList(list, layout)
}

func (d *document) replaceList(list *ast.ListLit, layout listLayout) splice {
	start := list.Pos().Offset()
	return splice{start, list.End().Offset(), layout.source(d.indentAt(start))}
}

// insertField adds a setting as the last field of a declared struct.
func (d *document) insertField(declared *declaration, s setting) splice {
	indent := d.indentAt(declared.Pos().Offset())
	inner := indent + "\t"
	field := "\n" + inner + s.field(inner) + "\n" + indent
	start, end := declared.Value.Pos().Offset(), declared.Value.End().Offset()
	blocks := blocksOf(declared.Value)
	if len(blocks) == 0 {
		value := d.Text[start:end]
		if _, operation := declared.Value.(*ast.BinaryExpr); operation {
			value = "(" + value + ")"
		}
		return splice{start, end, value + " & {" + field + "}"}
	}
	block := blocks[len(blocks)-1]
	if !block.Lbrace.IsValid() {
		return splice{start, end, "{\n" + inner + d.Text[start:end] + field + "}"}
	}
	start, end = block.Lbrace.Offset()+1, block.Rbrace.Offset()
	body := strings.TrimRight(d.Text[start:end], " \t\n")
	if body != "" && !strings.Contains(d.Text[start:end], "\n") {
		body = "\n" + inner + strings.TrimSpace(body)
	}
	return splice{start, end, body + field}
}

// deleteField deletes a field, with the fields around it that hold nothing else.
func (d *document) deleteField(declared *declaration) splice {
	for declared.parent != nil {
		block, ok := declared.parent.Value.(*ast.StructLit)
		if !ok || len(block.Elts) != 1 || block.Elts[0] != ast.Decl(declared.Field) {
			break
		}
		if block.Lbrace.IsValid() {
			inner := d.deleteNode(declared.Field)
			if strings.TrimSpace(d.Text[block.Lbrace.Offset()+1:inner.start]+d.Text[inner.end:block.Rbrace.Offset()]) != "" {
				break
			}
		}
		declared = declared.parent
	}
	return d.deleteNode(declared.Field)
}

var (
	// separator matches what may follow a field on its line.
	separator = regexp.MustCompile(`^[ \t]*,?[ \t]*`)
	lineEnd   = regexp.MustCompile(`^(//.*)?(\n|$)`)
)

// deleteNode deletes a declaration. If it has its lines to itself, they go,
// with the comments above and after it.
func (d *document) deleteNode(n ast.Node) splice {
	start, end := n.Pos().Offset(), n.End().Offset()
	end += len(separator.FindString(d.Text[end:]))
	lineStart := d.lineStart(start)
	rest := lineEnd.FindStringIndex(d.Text[end:])
	if rest == nil || strings.TrimSpace(d.Text[lineStart:start]) != "" {
		return splice{start: start, end: end}
	}
	start, end = lineStart, end+rest[1]
	for start > 0 && strings.HasPrefix(strings.TrimSpace(d.Text[d.lineStart(start-1):start]), "//") {
		start = d.lineStart(start - 1)
	}
	if strings.HasSuffix(d.Text[:start], "\n\n") && (end == len(d.Text) || d.Text[end] == '\n') {
		start--
	}
	return splice{start: start, end: end}
}

func (d *document) lineStart(offset int) int { return strings.LastIndexByte(d.Text[:offset], '\n') + 1 }

func (d *document) indentAt(offset int) string {
	line := d.Text[d.lineStart(offset):offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// listLayout is a list with its comments, each tied to an item or a bracket.
type listLayout struct {
	items     []listItem
	opening   string
	closing   []string
	multiline bool
}

type listItem struct {
	// source is the item as written. If it is a plain string, text is its value.
	source, text string
	plain        bool
	above        []string
	after        string
}

func newItems(texts []string) []listItem {
	items := make([]listItem, len(texts))
	for i, text := range texts {
		items[i] = listItem{source: quote(text), text: text, plain: true}
	}
	return items
}

func (d *document) layoutOf(list *ast.ListLit) listLayout {
	layout := listLayout{items: make([]listItem, len(list.Elts)), multiline: list.Lbrack.Line() != list.Rbrack.Line()}
	after, offset := &layout.opening, list.Lbrack.Offset()+1
	for i, element := range list.Elts {
		item := &layout.items[i]
		item.source = d.textOf(element)
		item.text, item.plain = stringOf(element)
		*after, item.above = commentsIn(d.Text[offset:element.Pos().Offset()])
		after, offset = &item.after, element.End().Offset()
	}
	*after, layout.closing = commentsIn(d.Text[offset:list.Rbrack.Offset()])
	return layout
}

// commentsIn reads the gap between two items, which has no strings in it.
func commentsIn(gap string) (sameLine string, ownLines []string) {
	for i, line := range strings.Split(gap, "\n") {
		switch _, comment, found := strings.Cut(line, "//"); {
		case !found:
		case i == 0:
			sameLine = " //" + comment
		default:
			ownLines = append(ownLines, "//"+comment)
		}
	}
	return sameLine, ownLines
}

// source writes the list, on one line if it is short and was not on several.
func (l listLayout) source(indent string) string {
	const longestLine = 72
	var sources, lines []string
	for _, item := range l.items {
		sources = append(sources, item.source)
		lines = append(append(lines, item.above...), item.source+","+item.after)
	}
	lines = slices.Concat(lines, l.closing)
	inline := strings.Join(sources, ", ")
	if len(lines) == 0 && l.opening == "" || !l.multiline && len(inline) <= longestLine {
		return "[" + inline + "]"
	}
	return strings.Join(append([]string{"[" + l.opening}, lines...), "\n"+indent+"\t") + "\n" + indent + "]"
}
