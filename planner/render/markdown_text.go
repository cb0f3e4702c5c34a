package render

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Users' text goes into a comment only as code, or as words of letters alone.
// A backslash would not do: GitHub finds mentions, issue numbers and emoji in the
// rendered text, and leaves only code alone.

// Where users' text is cut, in bytes.
const (
	maxNameLength = 200
	maxLineLength = 1000
)

// clip makes text safe within a line, and cuts it after length bytes.
func clip(text string, length int) string {
	// The runner reads Markdown too, and must not change it once it has been measured.
	if text = Inert(Line(text)); len(text) <= length {
		return text
	}
	for !utf8.RuneStart(text[length]) {
		length--
	}
	return fmt.Sprintf("%s… (%s left out)", text[:length], Count(len(text)-length, "byte"))
}

// fence is a run of backticks longer than any in the text.
func fence(text string, least int) string {
	run := 0
	for _, c := range []byte(text) {
		if run++; c != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// code writes a name as a code span.
func code(name string) string { return span(clip(name, maxNameLength)) }

func span(text string) string {
	ticks := fence(text, 1)
	if len(ticks) > 1 || text == "" {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

var (
	// proseToken is a quotation or a word, between an opening bracket and punctuation.
	proseToken = regexp.MustCompile("(\\(?)(`[^`]+`|\"[^\"]*\"|\\S+?)([.,:;?)…]*)(?:\\s+|$)")
	plainWord  = regexp.MustCompile(`^(?:[A-Za-z]+(?:'s)?|[0-9]{1,6})$`)
)

// prose writes a message with all but its ordinary words as code.
func prose(message string) string {
	var words []string
	for _, token := range proseToken.FindAllStringSubmatch(clip(message, maxLineLength), -1) {
		word := token[2]
		if len(word) > 2 && word[0] == '`' && word[len(word)-1] == '`' {
			word = span(word[1 : len(word)-1])
		} else if !plainWord.MatchString(word) {
			word = span(word)
		}
		words = append(words, token[1]+word+token[3])
	}
	return strings.Join(words, " ")
}

// diffBlock writes lines as a fenced block.
func diffBlock(lines lineDiff) string {
	if len(lines) == 0 {
		return ""
	}
	var body strings.Builder
	for _, line := range lines {
		body.WriteString(strings.TrimRight(line.sign+" "+clip(line.text, maxLineLength), " ") + "\n")
	}
	ticks := fence(body.String(), 3)
	return ticks + "diff\n" + body.String() + ticks + "\n\n"
}
