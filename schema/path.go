package schema

import (
	"fmt"
	"strings"
	"unicode"
)

// Path names a record or a table, outermost segment first.
type Path []string

// Fold gives the form in which names are compared when case is ignored.
func Fold(name string) string { return strings.ToLower(name) }

// Name is the last segment.
func (p Path) Name() string { return p[len(p)-1] }

// String writes the path so that it is a pattern for itself, and safe to print.
func (p Path) String() string {
	var text strings.Builder
	for i, segment := range p {
		if i > 0 {
			text.WriteByte('.')
		}
		text.WriteString(QuoteSegment(segment))
	}
	return text.String()
}

// QuoteSegment puts a name in double quotes if a pattern needs them around it.
func QuoteSegment(name string) string {
	if name != "" && name[0] != '!' && !strings.ContainsFunc(name, needsQuotes) {
		return name
	}
	var text strings.Builder
	text.WriteByte('"')
	for i, r := range name {
		switch {
		case r == '"':
			text.WriteString(`""`)
		case Unprintable(r), strings.HasPrefix(name[i:], `\u`):
			fmt.Fprintf(&text, `\u%04x`, r)
		default:
			text.WriteRune(r)
		}
	}
	text.WriteByte('"')
	return text.String()
}

func needsQuotes(r rune) bool {
	if r >= '0' && r <= 'z' {
		return r == '`'
	}
	return r == '.' || r == '*' || r == '"' || r == ',' || unicode.IsSpace(r) || Unprintable(r)
}

// Unprintable reports whether r could steer a terminal or reorder the text around it.
func Unprintable(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// ParsePath reads what String writes.
func ParsePath(text string) (Path, error) {
	pattern, err := ParsePattern(text)
	if err != nil {
		return nil, fmt.Errorf("path %q: %w", text, err)
	}
	if pattern.Exclude || pattern.HasWildcard() {
		return nil, fmt.Errorf("%q is a pattern, not a path", text)
	}
	path := make(Path, len(pattern.Segments))
	for i, segment := range pattern.Segments {
		path[i] = segment.Prefix()
	}
	return path, nil
}

// MarshalText writes the path as String does.
func (p Path) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads the path as ParsePath does.
func (p *Path) UnmarshalText(text []byte) (err error) {
	*p, err = ParsePath(string(text))
	return err
}
