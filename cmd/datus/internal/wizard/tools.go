package wizard

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"

	"github.com/datus/datus/schema"
)

const treeToolReason = "list_domain_layers_tree is picked too: search_metrics and search_reference_sql " +
	"need it to tell the model which subjects there are."

// tools asks for native tools. The answer is edited in place, so it keeps its
// order and spelling; the ticks are drawn from it.
type tools struct {
	field   *huh.MultiSelect[string]
	answer  *[]string
	initial []string
	note    string
	theme   *huh.Styles
}

func newTools(answer *[]string, theme *huh.Styles) *tools {
	keys := huh.NewDefaultKeyMap()
	keys.MultiSelect.HalfPageUp.SetKeys("pgup")
	keys.MultiSelect.HalfPageDown.SetKeys("pgdown")
	t := &tools{field: huh.NewMultiSelect[string]().Filterable(false), answer: answer, initial: *answer, theme: theme}
	t.field.WithKeyMap(keys)
	t.tick()
	focus(t.field, theme)
	return t
}

// tick redraws the list from the answer. New options are given while there is
// no value, or huh would move the cursor to the first that is ticked.
func (t *tools) tick() {
	var options []huh.Option[string]
	for _, group := range schema.ToolGroups() {
		options = append(options, huh.NewOption(group.Name+" (whole group)", group.Name))
		for _, method := range group.Methods {
			options = append(options, huh.NewOption("  "+method, group.Name+"."+method))
		}
	}
	t.field.Value(new([]string)).Options(options...).Value(new(granted(*t.answer)))
}

func (t *tools) update(msg tea.Msg) (bool, tea.Cmd) {
	switch keyName(msg) {
	case "enter":
		return true, nil
	case "space", "x":
		tool, _ := t.field.Hovered()
		t.toggle(tool)
	case "up", "down", "k", "j", "pgup", "pgdown", "home", "end":
		t.field.Update(msg)
	}
	return false, nil
}

func (t *tools) toggle(tool string) {
	declared := toggled(*t.answer, tool)
	t.note = ""
	if groupOf(tool) == groupOf(schema.TreeTool) && schema.LacksTreeTool(declared) {
		declared = append(declared, schema.TreeTool)
		t.note = treeToolReason
	}
	if slices.Equal(granted(declared), granted(t.initial)) {
		declared = t.initial
	}
	*t.answer = declared
	t.tick()
}

func (t *tools) view(width, height int) (string, *tea.Cursor) {
	const footer = 3
	picked := clip("Picked: "+cmp.Or(printable(t.summary()), "(none)"), width)
	return stack(
		t.field.WithWidth(width).WithHeight(max(height-footer, 1)).View(),
		t.theme.Focused.Description.Render(picked),
		remark(t.theme.Focused.NoteTitle, t.note, width),
	), nil
}

func (t *tools) leave()          { t.note = "" }
func (t *tools) summary() string { return strings.Join(*t.answer, ", ") }
func (t *tools) keys() string    { return "↑↓ PgUp PgDn scroll · Space pick · Enter next" }

// granted lists the groups and methods that the declared tools grant.
func granted(declared []string) []string {
	return slices.DeleteFunc(schema.ToolNames(), func(tool string) bool {
		return strings.HasSuffix(tool, ".*") || !schema.HasTool(declared, tool)
	})
}

// toggled returns a copy of declared in which a group or method is picked if
// it was not, and dropped if it was. To drop a method of a whole group is to
// name the others.
func toggled(declared []string, tool string) []string {
	group := groupOf(tool)
	others := slices.DeleteFunc(slices.Clone(declared), func(name string) bool {
		return name == tool || groupOf(name) == group && (tool == group || schema.HasTool(declared, group))
	})
	switch {
	case !schema.HasTool(declared, tool):
		return append(others, tool)
	case tool != group && schema.HasTool(declared, group):
		return append(others, slices.DeleteFunc(granted([]string{group}), func(name string) bool {
			return name == group || name == tool
		})...)
	}
	return others
}

func groupOf(tool string) string {
	group, _, _ := strings.Cut(tool, ".")
	return group
}
