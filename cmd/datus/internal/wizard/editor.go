package wizard

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
)

// editor is a box of text. Unlike huh's, it tells where its cursor is, which
// completion needs, and uses the terminal's own cursor, which input methods follow.
type editor struct {
	area  textarea.Model
	lines int
	// opened is the text that it began with.
	opened string
}

func newEditor(text string, lines int) *editor {
	area := textarea.New()
	area.ShowLineNumbers = false
	area.MaxHeight = 0
	area.SetStyles(textarea.Styles{})
	area.SetVirtualCursor(false)
	area.KeyMap.InsertNewline.SetKeys("enter", "ctrl+j", "alt+enter")
	area.KeyMap.Paste.SetEnabled(false) // It would run a clipboard program; the terminal pastes by itself.
	area.Focus()
	area.SetValue(printable(text))
	return &editor{area: area, lines: lines, opened: area.Value()}
}

func (e *editor) text() string  { return e.area.Value() }
func (e *editor) touched() bool { return e.text() != e.opened }

func (e *editor) update(msg tea.Msg) {
	if paste, ok := msg.(tea.PasteMsg); ok {
		msg = tea.PasteMsg{Content: printable(paste.Content)}
	}
	e.area, _ = e.area.Update(msg)
}

// split cuts the text at the cursor.
func (e *editor) split() (before, after string) {
	text := e.text()
	lines := strings.SplitAfter(text, "\n")
	row := e.area.Line()
	before = strings.Join(lines[:row], "") + string([]rune(lines[row])[:e.area.Column()])
	return before, text[len(before):]
}

// setBefore replaces all that is before the cursor.
func (e *editor) setBefore(before string) {
	_, after := e.split()
	e.area.SetValue(after)
	e.area.MoveToBegin()
	e.area.InsertString(printable(before))
}

func (e *editor) view(width, height int) (string, *tea.Cursor) {
	e.area.SetWidth(width)
	e.area.SetHeight(min(e.lines, height))
	e.update(nil) // Only an update wraps the text anew and scrolls to the cursor.
	return e.area.View(), e.area.Cursor()
}

// listEditor edits a list as text, and keeps the exact spelling of each item
// that the user leaves alone.
type listEditor struct {
	*editor
	initial []string
	// originals finds an initial item by the way it is shown.
	originals map[string]string
	parse     func(text string) []string
}

// lineBreak stands for a line end within an item.
const lineBreak = "↵"

func newListEditor(items []string, separator string, parse func(string) []string, lines int) *listEditor {
	list := &listEditor{initial: items, originals: map[string]string{}, parse: parse}
	shown := make([]string, len(items))
	for i, item := range items {
		shown[i] = strings.ReplaceAll(printable(strings.TrimSpace(item)), "\n", lineBreak)
		list.originals[shown[i]] = item
	}
	text := strings.Join(shown, separator)
	if separator == "\n" && text != "" {
		text += separator
	}
	list.editor = newEditor(text, lines)
	return list
}

func (l *listEditor) items() []string {
	if !l.touched() {
		return l.initial
	}
	var items []string
	for _, item := range l.parse(l.text()) {
		item = strings.TrimSpace(item)
		if item == "" {
			continue
		}
		original, known := l.originals[item]
		if !known {
			original = strings.ReplaceAll(item, lineBreak, "\n")
		}
		items = append(items, original)
	}
	if slices.Equal(items, l.initial) {
		return l.initial
	}
	return items
}

func (l *listEditor) summary() string { return strings.Join(l.items(), ", ") }
