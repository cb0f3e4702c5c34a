// Package render owns how plans and diagnostics look: as text for a terminal, as
// Markdown for a pull request, and as JSON. Users' text stays text in each.
package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/datus/datus/schema"
)

// Style is how text is written.
type Style struct {
	Color bool
	// Verbose unfolds long lists.
	Verbose bool
}

// Color is an ANSI colour or weight.
type Color string

// The colours in use.
const (
	Bold   Color = "1"
	Dim    Color = "2"
	Red    Color = "31"
	Green  Color = "32"
	Yellow Color = "33"
)

// Paint colours text, if the style has colour.
func (s Style) Paint(color Color, text string) string {
	if !s.Color || text == "" {
		return text
	}
	return "\x1b[" + string(color) + "m" + text + "\x1b[0m"
}

// Line makes text safe to print within one line: all that could steer a terminal,
// line ends included, is spelled out.
func Line(text string) string {
	unsafe := func(r rune) bool { return r != '\t' && schema.Unprintable(r) }
	text = strings.ToValidUTF8(text, "\uFFFD")
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if unsafe(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// Indent makes text of several lines safe to print, each behind the prefix.
func Indent(prefix, text string) string {
	var safe strings.Builder
	for line := range strings.SplitSeq(strings.TrimRight(text, "\n"), "\n") {
		safe.WriteString(strings.TrimRight(prefix+Line(line), " ") + "\n")
	}
	return safe.String()
}

// Count writes a number with its noun, as "1 table" or "2 queries".
func Count(number int, noun string) string {
	if stem, found := strings.CutSuffix(noun, "y"); found && number != 1 {
		noun = stem + "ies"
	} else if number != 1 {
		noun += "s"
	}
	return strconv.Itoa(number) + " " + noun
}

// Width is the number of terminal cells that text takes.
func Width(text string) int { return ansi.StringWidth(text) }
