package wizard

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"
)

// text asks for a string, and checks it at each key.
type text struct {
	*editor
	answer  *string
	initial string
	check   func(string) error
	problem string
	theme   *huh.Styles
}

func newText(answer *string, lines int, check func(string) error, theme *huh.Styles) *text {
	editor := newEditor(*answer, lines)
	editor.area.KeyMap.InsertNewline.SetEnabled(lines > 1)
	return &text{editor: editor, answer: answer, initial: *answer, check: check, theme: theme}
}

func (t *text) update(msg tea.Msg) (bool, tea.Cmd) {
	enter := keyName(msg) == "enter"
	if !enter {
		t.editor.update(msg)
	}
	*t.answer = t.initial
	if t.touched() {
		*t.answer = strings.TrimSpace(restoreLines(t.text(), t.initial))
	}
	err := t.check(*t.answer)
	if err == nil {
		t.problem = ""
	} else if enter || t.touched() {
		t.problem = err.Error()
	}
	return enter && err == nil, nil
}

// restoreLines gives the lines that were left alone their exact spelling again,
// since an editor cannot hold a tab or a control character.
func restoreLines(edited, initial string) string {
	originals := map[string][]string{}
	for line := range strings.SplitSeq(initial, "\n") {
		originals[printable(line)] = append(originals[printable(line)], line)
	}
	lines := strings.Split(edited, "\n")
	for i, line := range lines {
		if left := originals[line]; len(left) > 0 {
			lines[i], originals[line] = left[0], left[1:]
		}
	}
	return strings.Join(lines, "\n")
}

func (t *text) view(width, height int) (string, *tea.Cursor) {
	box, cursor := t.editor.view(width, height-1)
	return stack(box, remark(t.theme.Focused.ErrorMessage, t.problem, width)), cursor
}

func (t *text) leave()          { t.problem = "" }
func (t *text) summary() string { return *t.answer }

func (t *text) keys() string {
	if t.lines > 1 {
		return "Enter next · Ctrl+J new line"
	}
	return "Enter next"
}

// servers asks for the names of MCP servers.
type servers struct {
	*listEditor
	answer  *[]string
	problem string
	theme   *huh.Styles
}

func newServers(answer *[]string, theme *huh.Styles) *servers {
	parse := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == '，' || r == '\n' })
	}
	return &servers{listEditor: newListEditor(*answer, ", ", parse, 4), answer: answer, theme: theme}
}

func (s *servers) update(msg tea.Msg) (bool, tea.Cmd) {
	if keyName(msg) != "enter" {
		s.editor.update(msg)
		s.problem = ""
		return false, nil
	}
	*s.answer = s.items()
	for i, name := range *s.answer {
		if s.touched() && slices.Contains((*s.answer)[:i], name) {
			s.problem = fmt.Sprintf("%s is listed twice", name)
			return false, nil
		}
	}
	return true, nil
}

func (s *servers) view(width, height int) (string, *tea.Cursor) {
	box, cursor := s.editor.view(width, height-1)
	return stack(box, remark(s.theme.Focused.ErrorMessage, s.problem, width)), cursor
}

func (s *servers) leave()       { s.problem = "" }
func (s *servers) keys() string { return "Enter next" }

// rules asks for rules, one to a line.
type rules struct {
	*listEditor
	answer *[]string
	theme  *huh.Styles
}

func newRules(answer *[]string, theme *huh.Styles) *rules {
	list := newListEditor(*answer, "\n", func(text string) []string { return strings.Split(text, "\n") }, 14)
	list.area.ShowLineNumbers = true // They tell a new rule from a long one that wraps.
	return &rules{listEditor: list, answer: answer, theme: theme}
}

func (r *rules) update(msg tea.Msg) (bool, tea.Cmd) {
	if keyName(msg) == "enter" && r.onEmptyLine() {
		*r.answer = r.items()
		return true, nil
	}
	r.editor.update(msg)
	return false, nil
}

func (r *rules) onEmptyLine() bool {
	return strings.TrimSpace(strings.Split(r.text(), "\n")[r.area.Line()]) == ""
}

func (r *rules) view(width, height int) (string, *tea.Cursor) {
	box, cursor := r.editor.view(width, height-1)
	if strings.Contains(r.text(), lineBreak) {
		box = stack(box, r.theme.Focused.Description.Render(lineBreak+" is a line break within a rule."))
	}
	return box, cursor
}

func (r *rules) leave() {}

func (r *rules) keys() string {
	if r.onEmptyLine() {
		return "Type a rule, or Enter on this empty line to go on"
	}
	return "Enter new line · Enter twice to go on"
}
