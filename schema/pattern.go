package schema

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Pattern picks paths, or with Exclude keeps them out.
type Pattern struct {
	Exclude  bool
	Segments []Segment
}

// Segment is one dot-separated part of a pattern.
type Segment struct {
	// parts is the literal text between the stars, so one part means no star.
	parts  []string
	folded []string
}

// Alignment says from which end a pattern is laid against a path.
type Alignment int

// Tables align right, as in SQL. Subjects align left, and take all below them.
const (
	AlignRight Alignment = iota
	AlignLeft
)

// Level maps position i, counted from the aligned end, to an index into a list
// of the given length.
func (a Alignment) Level(i, length int) int {
	if a == AlignRight {
		return length - 1 - i
	}
	return i
}

// ParsePattern reads a pattern. Space around it is ignored.
func ParsePattern(text string) (Pattern, error) {
	if !utf8.ValidString(text) {
		return Pattern{}, errors.New("it is not valid UTF-8")
	}
	var pattern Pattern
	rest, exclude := strings.CutPrefix(strings.TrimSpace(text), "!")
	pattern.Exclude, rest = exclude, strings.TrimSpace(rest)
	if strings.HasPrefix(rest, "!") {
		return Pattern{}, errors.New(`it has more than one "!"`)
	}
	for more := true; more; {
		segment, after, err := parseSegment(rest)
		if err != nil {
			return Pattern{}, err
		}
		pattern.Segments = append(pattern.Segments, segment)
		rest, more = strings.CutPrefix(after, ".")
	}
	return pattern, nil
}

// parseSegment reads up to the next dot outside quotes.
func parseSegment(text string) (segment Segment, rest string, err error) {
	if text == "" || text[0] == '.' {
		return Segment{}, "", errors.New("it has an empty segment")
	}
	var part strings.Builder
	endPart := func() {
		segment.parts = append(segment.parts, part.String())
		segment.folded = append(segment.folded, Fold(part.String()))
		part.Reset()
	}
	for rest = text; rest != "" && rest[0] != '.'; {
		r, size := utf8.DecodeRuneInString(rest)
		rest = rest[size:]
		switch {
		case r == '"' || r == '`':
			if rest, err = parseQuoted(&part, rest, string(r)); err != nil {
				return Segment{}, "", err
			}
		case r == '*':
			endPart()
		case r == ',':
			return Segment{}, "", errors.New("it has a comma outside quotes; write each pattern as its own item")
		case unicode.IsSpace(r):
			return Segment{}, "", errors.New("it has a space outside quotes; put that segment in backticks")
		default:
			part.WriteRune(r)
		}
	}
	endPart()
	return segment, rest, nil
}

// parseQuoted reads up to the closing quote. A doubled quote stands for itself,
// and \uXXXX for that character.
func parseQuoted(part *strings.Builder, text, quote string) (rest string, err error) {
	const escapeLength = len(`\u0000`)
	for text != "" {
		if strings.HasPrefix(text, `\u`) && len(text) >= escapeLength {
			if r, _, after, err := strconv.UnquoteChar(text, 0); err == nil {
				part.WriteRune(r)
				text = after
				continue
			}
		}
		if after, closed := strings.CutPrefix(text, quote); closed {
			if !strings.HasPrefix(after, quote) {
				return after, nil
			}
			text = after
		}
		part.WriteByte(text[0])
		text = text[1:]
	}
	return "", fmt.Errorf("its %s is never closed", quote)
}

// String writes the pattern with no more quotes than it needs.
func (p Pattern) String() string {
	segments := make([]string, len(p.Segments))
	for i, segment := range p.Segments {
		segments[i] = segment.String()
	}
	if p.Exclude {
		return "!" + strings.Join(segments, ".")
	}
	return strings.Join(segments, ".")
}

// Covers reports whether the pattern fits every path that other fits.
func (p Pattern) Covers(other Pattern, align Alignment) bool {
	// No pattern spells out this character, so only a star can fit it.
	const anything = "\uffff"
	widest := make(Path, len(other.Segments))
	for i, segment := range other.Segments {
		widest[i] = strings.Join(segment.parts, anything)
	}
	return p.Matches(widest, align)
}

// HasWildcard reports whether any segment has a star.
func (p Pattern) HasWildcard() bool { return slices.ContainsFunc(p.Segments, Segment.HasWildcard) }

// Matches reports whether the pattern fits the path, ignoring case and Exclude.
func (p Pattern) Matches(path Path, align Alignment) bool {
	if len(p.Segments) > len(path) {
		return false
	}
	for i := range p.Segments {
		if !p.Segments[align.Level(i, len(p.Segments))].Matches(path[align.Level(i, len(path))]) {
			return false
		}
	}
	return true
}

// String writes the segment with no more quotes than it needs.
func (s Segment) String() string {
	parts := slices.Clone(s.parts)
	for i, part := range parts {
		if part != "" || !s.HasWildcard() {
			parts[i] = QuoteSegment(part)
		}
	}
	return strings.Join(parts, "*")
}

// HasWildcard reports whether the segment has a star.
func (s Segment) HasWildcard() bool { return len(s.parts) > 1 }

// Prefix is the text before the first star, as written: all of it if there is none.
func (s Segment) Prefix() string { return s.parts[0] }

// Matches reports whether the segment fits the name, ignoring case.
func (s Segment) Matches(name string) bool {
	rest, found := strings.CutPrefix(Fold(name), s.folded[0])
	if !found || !s.HasWildcard() {
		return found && rest == ""
	}
	last := len(s.folded) - 1
	for _, part := range s.folded[1:last] {
		if _, rest, found = strings.Cut(rest, part); !found {
			return false
		}
	}
	return strings.HasSuffix(rest, s.folded[last])
}

// SplitPatterns splits a list at the commas and line ends that are outside
// quotes, and drops empty items.
func SplitPatterns(list string) []string {
	var patterns []string
	var quote rune
	start := 0
	add := func(end int) {
		if pattern := strings.TrimSpace(list[start:end]); pattern != "" {
			patterns = append(patterns, pattern)
		}
		start = end + 1
	}
	for i, r := range list {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '"' || r == '`':
			quote = r
		case r == ',' || r == '\n':
			add(i)
		}
	}
	add(len(list))
	return patterns
}
