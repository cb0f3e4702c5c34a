package kb

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/datus/datus/schema"
)

// document is the text of a record, as it goes into each column of the search index.
type document struct {
	name, title, body string
}

// documentOf gives the words by which a record is found. Of a table those are its
// names and comments: every table has the same types and keywords.
func documentOf(record *schema.Record) document {
	var text terms
	text.Grow(len(record.Body) + len(record.Title))

	name := record.Path.Name()
	text.add(name)
	if strings.Contains(name, "_") {
		text.add(strings.ReplaceAll(strings.ToLower(name), "_", ""))
	}
	nameEnd := text.Len()
	text.add(record.Title)
	titleEnd := text.Len()

	for _, segment := range record.Path[:len(record.Path)-1] {
		text.add(segment)
	}
	if table := record.Table; table != nil {
		text.add(strings.TrimPrefix(table.Comment, record.Title))
		for i := range table.Columns {
			text.add(table.Columns[i].Name)
			text.add(table.Columns[i].Comment)
		}
	} else {
		// The title counts once, in its own column.
		before, after, _ := strings.Cut(record.Body, record.Title)
		text.add(before)
		text.add(after)
	}
	all := text.String()
	return document{all[:nameEnd], all[nameEnd:titleEnd], all[titleEnd:]}
}

// terms is text for FTS5, which folds case and stems, but splits only at spaces
// and punctuation.
type terms struct{ strings.Builder }

func (t *terms) add(text string) {
	for word, unspaced := range words(text) {
		if unspaced {
			// With the last character, each one begins a term, and a prefix query finds it.
			for pair := range pairs(word) {
				t.put(pair)
			}
			_, size := utf8.DecodeLastRuneInString(word)
			t.put(word[len(word)-size:])
			continue
		}
		t.put(word)
		if firstPart(word) != word {
			for part := range parts(word) {
				t.put(part)
			}
		}
	}
}

func (t *terms) put(term string) {
	t.WriteString(term)
	t.WriteByte(' ')
}

type script uint8

const (
	separator script = iota
	spacedScript
	// unspacedScript is Chinese, Japanese and Korean, where spaces do not set words apart.
	unspacedScript
)

func scriptOf(r rune) script {
	switch {
	case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', '0' <= r && r <= '9':
		return spacedScript
	case r < utf8.RuneSelf:
		return separator
	case r == 'ー', unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul):
		return unspacedScript
	case unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
		return spacedScript
	default:
		return separator
	}
}

// words yields each run of letters and digits, and whether its script is unspaced.
func words(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		start, current := 0, separator
		for i, r := range text {
			next := scriptOf(r)
			if next == current {
				continue
			}
			if current != separator && !yield(text[start:i], current == unspacedScript) {
				return
			}
			start, current = i, next
		}
		if current != separator {
			yield(text[start:], current == unspacedScript)
		}
	}
}

// parts splits "parseHTTPCode2" into parse, HTTP, Code and 2.
func parts(word string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word != "" {
			part := firstPart(word)
			if !yield(part) {
				return
			}
			word = word[len(part):]
		}
	}
}

func firstPart(word string) string {
	var previous rune
	for i, r := range word {
		switch {
		case i == 0, 'a' <= r && r <= 'z':
		case unicode.IsDigit(r) && unicode.IsLetter(previous):
			return word[:i]
		case unicode.IsUpper(r):
			// The last capital of a run begins the next part, but not in a plural such as "IDs".
			rest := word[i+utf8.RuneLen(r):]
			if next, _ := utf8.DecodeRuneInString(rest); !unicode.IsUpper(previous) || unicode.IsLower(next) && rest != "s" {
				return word[:i]
			}
		}
		previous = r
	}
	return word
}

// pairs yields every two neighbouring characters.
func pairs(word string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i, r := range word {
			if i > 0 && !yield(word[start:i+utf8.RuneLen(r)]) {
				return
			}
			start = i
		}
	}
}
