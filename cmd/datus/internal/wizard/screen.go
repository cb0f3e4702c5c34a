package wizard

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"charm.land/huh/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/datus/datus/schema"
)

// newTheme keeps plain text in the terminal's own colour, so that it suits a
// light and a dark background without asking which there is.
func newTheme() *huh.Styles {
	theme := huh.ThemeBase(true)
	plain, styles := lipgloss.NewStyle(), &theme.Focused
	styles.Base = plain
	styles.Title = plain.Bold(true).Foreground(lipgloss.Cyan)
	styles.Description = plain.Faint(true)
	styles.ErrorMessage = plain.Foreground(lipgloss.Red)
	styles.NoteTitle = plain.Foreground(lipgloss.Yellow)
	styles.SelectedOption = plain.Foreground(lipgloss.Green)
	styles.SelectedPrefix = styles.SelectedOption.SetString("[x] ")
	return theme
}

// focus readies a huh field for use outside a huh.Form.
func focus(field huh.Field, theme *huh.Styles) {
	field.WithTheme(huh.ThemeFunc(func(bool) *huh.Styles { return theme }))
	field.Focus()
}

// printable makes text safe for a terminal, and such that an editor holds it
// unchanged. Line ends stay; the escape is the one that quoted patterns read.
func printable(text string) string {
	var safe strings.Builder
	for _, r := range strings.NewReplacer("\r\n", "\n", "\r", "\n", "\t", "    ").Replace(text) {
		if r != '\n' && (schema.Unprintable(r) || r == utf8.RuneError) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// remark wraps a message to the width. No message takes no room.
func remark(style lipgloss.Style, message string, width int) string {
	if message == "" {
		return ""
	}
	return style.Width(width).Render(printable(message))
}

// stack puts the blocks that are not empty one under another.
func stack(blocks ...string) string {
	return strings.Join(slices.DeleteFunc(blocks, func(block string) bool { return block == "" }), "\n")
}

func clip(line string, width int) string { return ansi.Truncate(line, width, "…") }
