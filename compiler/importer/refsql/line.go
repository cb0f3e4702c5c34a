package refsql

import (
	"path"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// lineKind is what a line of a comment turns out to be.
type lineKind uint8

const (
	proseLine lineKind = iota
	emptyLine
	// ruleLine is a row of dashes or the like.
	ruleLine
	// creditLine gives an author, a date or a licence.
	creditLine
	// fileLine gives only the name of a file.
	fileLine
	codeLine
	resultLine
)

var (
	statementStart = regexp.MustCompile(`(?i)^(?:with\s+(?:recursive\s+)?\S+\s*(?:\(.*\)\s*)?as\s*(?:\(|$)|with$|` +
		`insert\s+into\s+\S+\s*(?:\(|values|select|$)|update\s+\S+\s+set\b|delete\s+from\s+\S+\s*(?:where|;|$)|` +
		`(?:create|drop|alter)\s+(?:\w+\s+){0,3}(?:table|view)\s+(?:if\s+(?:not\s+)?exists\s+)?\S+\s*(?:\(|as$|as\s+select|;|add\b))`)
	oneLineSelect = regexp.MustCompile(`^(?:SELECT\s.*\s(?:FROM|from)\s|select\s.*\sfrom\s+\S+(?:\s+\w+)?(?:$|,|\s+(?i:where|join|left|inner|group|order|limit)\b))|\*\s*(?i:from)\s`)
	resultLabel   = regexp.MustCompile(`(?i)^(?:(?:sample|example|expected|query)\s+)?(?:results?|outputs?|returns|结果|输出)(?:\s+set)?\s*[:：]?$`)
	resultFooter  = regexp.MustCompile(`(?i)^\(?\d+ rows?(?:\(s\))?(?:\)| in set| affected| returned| selected)|^empty set`)
	columnRule    = regexp.MustCompile(`^[-=]+(?:\s+[-=]+)+$|[-=]\+|\+[-=]|[-=]\s?\||\|:?\s?[-=]`)
	credit        = regexp.MustCompile(`(?i)^(?:authors?\s*[:：]|author\s+(?-i:[A-Z])|copyright\b|spdx-|licen[sc]ed?(?:\s*:|\s+under)|` +
		`(?:created|written|modified|updated)(?:\s+(?:by|on|at))?\s*:|(?:created|written)\s+by\s+(?-i:[A-Z])|date\s*:\s*\d)`)
	fileName  = regexp.MustCompile(`(?i)^(?:(?:file(?:\s?name)?|script)\s*:\s*)?\S+\.sql$`)
	aboutFile = regexp.MustCompile(`(?i)\b(?:this\s+(?:script|file)|queries)\b|\w\.sql\b`)
)

func isProse(l line) bool { return l.kind == proseLine }

// classify sets the kind of each line of a paragraph.
func classify(lines []line) {
	for i := 0; i < len(lines); i++ {
		text := strings.TrimSpace(lines[i].text)
		word := firstWord(text)
		switch {
		case lines[i].kind != proseLine:
		case text == "":
			lines[i].kind = emptyLine
		case isCode(text, word, lines[i+1:]):
			i = mark(lines, i, codeEnd(lines, i), codeLine)
		case isResultLabel(text):
			i = mark(lines, i, resultEnd(lines, i), resultLine)
		case isFooter(text):
			// The rows run back to the line above the rule that underlines their heading.
			start := i
			for start > 0 && (isProse(lines[start-1]) || lines[start-1].kind == ruleLine) && lines[start].kind != ruleLine {
				start--
			}
			mark(lines, max(start-1, 0), i, resultLine)
		case isRule(text) && columnRule.MatchString(text) && !strings.ContainsAny(text, "+|") && i > 0 && isProse(lines[i-1]):
			i = mark(lines, i-1, resultEnd(lines, i), resultLine)
		case isRow(text, lines, i):
			lines[i].kind = resultLine
		case isRule(text):
			lines[i].kind = ruleLine
		case strings.EqualFold(path.Ext(text), ".sql") && fileName.MatchString(text):
			lines[i].kind = fileLine
		case isCredit(text, word):
			lines[i].kind = creditLine
		}
	}
}

func mark(lines []line, first, last int, kind lineKind) int {
	for i := first; i <= last; i++ {
		lines[i].kind = kind
	}
	return last
}

func firstWord(text string) string {
	text = strings.TrimLeft(text, " \t(")
	end := 0
	for end < len(text) && 'a' <= text[end]|0x20 && text[end]|0x20 <= 'z' {
		end++
	}
	return strings.ToLower(text[:end])
}

func isRule(text string) bool {
	const shortestRule = 4
	return !strings.ContainsFunc(text, isAlphanumeric) && utf8.RuneCountInString(strings.TrimSpace(text)) >= shortestRule &&
		!strings.ContainsAny(text, "+|;()")
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

func isCredit(text, word string) bool {
	switch word {
	case "author", "authors", "copyright", "spdx", "license", "licence", "licensed", "created", "written", "modified", "updated", "date":
		return credit.MatchString(text)
	}
	return false
}

func isResultLabel(text string) bool {
	const longestLabel = 24
	return len(text) <= longestLabel && resultLabel.MatchString(text)
}

func isFooter(text string) bool {
	return (strings.Contains(text, " row") || strings.HasPrefix(text, "Empty")) && resultFooter.MatchString(text)
}

// isRow reports whether the line at index is part of a table that a client drew.
// One bar, tab or comma is no proof, unless a line beside it has one too.
func isRow(text string, lines []line, index int) bool {
	first, _ := utf8.DecodeRuneInString(text)
	if first == '|' || strings.ContainsRune("│┌└├┬┼", first) || strings.Contains(text, "+") &&
		!strings.ContainsFunc(text, isAlphanumeric) && columnRule.MatchString(text) {
		return true
	}
	if !hasCells(text) {
		return false
	}
	continuesTable := func(i int) bool {
		return i >= 0 && i < len(lines) &&
			(lines[i].kind == resultLine || hasCells(lines[i].text) || strings.Contains(lines[i].text, "-+-"))
	}
	return continuesTable(index-1) || continuesTable(index+1)
}

func hasCells(text string) bool {
	text = strings.TrimSpace(text)
	isCSV := strings.Contains(text, ",") && !strings.Contains(text, ", ") && !strings.HasSuffix(text, ",") &&
		strings.Count(text, " ") <= strings.Count(text, ",") && !strings.ContainsAny(text, "，。")
	return isCSV || strings.Count(text, "|") > 2*strings.Count(text, "||") || strings.Contains(text, "\t") && !strings.Contains(text, ":\t")
}

// resultEnd finds the last line of a result that has no marks of its own.
func resultEnd(lines []line, start int) int {
	end := start
	for end+1 < len(lines) && !isFooter(lines[end].text) {
		next := lines[end+1]
		if next.text == "" && next.kind != ruleLine && end > start+1 || isNumbered(next.text) && firstWord(next.text) != "" ||
			firstWord(next.text) == "name" && directive.MatchString(next.text) {
			break
		}
		end++
	}
	return end
}

// isCode tells SQL from a title such as "Select all customers from Spain".
// word is the first of the text.
func isCode(text, word string, following []line) bool {
	switch word {
	case "select":
		if strings.HasSuffix(text, ";") || strings.EqualFold(text, word) && len(following) > 0 || oneLineSelect.MatchString(text) {
			return !strings.Contains(text, " the ") || strings.ContainsAny(text, "'=")
		}
		if len(following) == 0 {
			return false
		}
		isSentence := isCapitalised(text, word) && !strings.ContainsAny(text, "*_(")
		return firstWord(following[0].text) == "from" && !strings.Contains(following[0].text, " the ") ||
			strings.HasSuffix(text, ",") && !isSentence
	case "with", "insert", "update", "delete", "create", "drop", "alter":
		return statementStart.MatchString(text)
	case "use", "set", "declare", "exec", "call", "show", "describe", "explain":
		const mostWords = 4
		return strings.HasSuffix(text, ";") && (len(strings.Fields(text)) <= mostWords || strings.ContainsAny(text, "=@("))
	default:
		return isClause(word) && (strings.HasSuffix(text, ";") || strings.Contains(text, "=") && !isCapitalised(text, word) ||
			word == "from" && strings.HasPrefix(text, "FROM "))
	}
}

// isCapitalised reports whether text begins with the word as a sentence would.
func isCapitalised(text, word string) bool {
	return word != "" && strings.HasPrefix(text, strings.ToUpper(word[:1])+word[1:])
}

func isClause(word string) bool {
	switch word {
	case "select", "from", "where", "and", "or", "join", "left", "right", "inner", "full", "cross", "natural", "on",
		"group", "order", "having", "limit", "offset", "union", "case", "when", "then", "else", "end", "values", "set":
		return true
	}
	return false
}

// codeEnd finds the last line of the commented-out SQL that begins at start: the
// next with a semicolon, or else the last that reads like SQL.
func codeEnd(lines []line, start int) int {
	const farthest = 500
	for i := start; i < min(len(lines), start+farthest); i++ {
		if strings.Contains(lines[i].text, ";") {
			return i
		}
	}
	end := start
	for end+1 < len(lines) && continuesCode(lines[end].text, lines[end+1].text) {
		end++
	}
	return end
}

func continuesCode(previous, text string) bool {
	if text == "" {
		return true
	}
	word := firstWord(text)
	return isClause(word) && !isCapitalised(text, word) || strings.ContainsAny(text[:1], " \t,()") || strings.Contains(text, "=") ||
		strings.HasSuffix(text, ",") || strings.HasSuffix(previous, ",") || strings.HasSuffix(previous, "(") ||
		isClause(strings.ToLower(strings.TrimSpace(previous))) || word == "from" || word == "where"
}
