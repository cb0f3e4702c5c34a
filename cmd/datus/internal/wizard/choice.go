package wizard

import (
	"slices"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"
)

// choice asks for one of a few options.
type choice[T comparable] struct {
	field   *huh.Select[T]
	options []huh.Option[T]
	answer  *T
}

func newChoice[T comparable](answer *T, options []huh.Option[T], theme *huh.Styles) *choice[T] {
	keys := huh.NewDefaultKeyMap()
	keys.Select.Filter.SetEnabled(false)
	field := huh.NewSelect[T]().Options(options...).Value(answer)
	field.WithKeyMap(keys)
	focus(field, theme)
	return &choice[T]{field: field, options: options, answer: answer}
}

func (c *choice[T]) update(msg tea.Msg) (bool, tea.Cmd) {
	c.field.Update(msg)
	return keyName(msg) == "enter", nil
}

func (c *choice[T]) view(width, height int) (string, *tea.Cursor) {
	return c.field.WithWidth(width).WithHeight(height).View(), nil
}

func (c *choice[T]) summary() string {
	return c.options[slices.IndexFunc(c.options, func(option huh.Option[T]) bool { return option.Value == *c.answer })].Key
}

func (c *choice[T]) leave()       {}
func (c *choice[T]) keys() string { return "↑↓ choose · Enter next" }
