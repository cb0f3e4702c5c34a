package refsql

import (
	"regexp"
	"slices"
	"strings"

	"github.com/datus/datus/compiler/sqlscan"
)

// surroundings is where the comments before a statement stand.
type surroundings struct {
	text string
	// next is the offset of the statement, and previousQuery the end of the query
	// just before the comments, if it is above zero.
	next, previousQuery int
	opensFile           bool
	// abovePreparation is set if the statement is a USE, a SET or the like.
	abovePreparation bool
}

// line is a line of a comment, without the comment's marks.
type line struct {
	text string
	kind lineKind
}

// paragraph is a run of comments with no empty line between them.
type paragraph struct {
	lines      []line
	start, end int
}

// reportsResult matches the start of a paragraph that gives what a query returned.
var reportsResult = regexp.MustCompile(`(?i)^\s*(?:results?|answer|output|结果|答案)\s*[:：]`)

// remarksOnQuery matches a comment that looks back at a query, or at what it gave.
var remarksOnQuery = regexp.MustCompile(`(?i)^\s*(?:(?:an?\s+)?note|n\.?b|todo|fixme|above|end|answer|ans|expect(?:s|ed)?|` +
	`returned|gives|gave|got|took|(?:this|that|it)\s+(?:returns|returned|gives|gave|took|is|was)|` +
	`(?:returns?|results?|outputs?)\W+(?:\d+|no|is|was)|[\d,.]+\s*(?:rows?|records?|results?|ms|s|sec|seconds))\b|` +
	`^\s*(?:=>|->|→|\^)|^\PL*$|\b(?:the\s+above|(?:query|one)\s+above|previous\s+query)\b`)

var directive = regexp.MustCompile(`^(?:(name|subject_tree)\s*:\s*(\S.*?)|(?i:(name|subject_tree))\s*:\s*(\S+))(?:\s+:\w+)?$`)

// describe picks out of the comments before a query those that are about it. It
// leaves out banners, commented-out SQL and pasted results, which could carry
// rows or other queries into a KB.
func describe(comments []sqlscan.Token, around surroundings) description {
	var about description
	paragraphs := gather(comments, around.text)
	for i, current := range paragraphs {
		touchesQuery := i == len(paragraphs)-1 && !hasEmptyLine(around.text[current.end:around.next])
		lines, interrupted := current.ownLines(touchesQuery)
		if interrupted {
			about = description{} // what came before was about the SQL that is commented out
		}
		hasPasted := len(lines) < len(current.lines)
		lines = about.takeDirectives(lines)
		switch {
		case i == 0 && around.opensFile && (!touchesQuery || around.abovePreparation) && isBanner(lines):
			continue
		case touchesQuery:
		case len(lines) > 0 && reportsResult.MatchString(lines[0].text):
			continue
		case i > 0:
		case around.previousQuery > 0 && !hasEmptyLine(around.text[around.previousQuery:current.start]):
			if len(paragraphs) > 1 || hasPasted || isRemark(lines) {
				continue // a note under the query before
			}
		}
		if text := prose(lines); len(text) > 0 {
			about.lines = text
		}
	}
	about.title = titleOf(about.lines)
	return about
}

func gather(comments []sqlscan.Token, text string) []paragraph {
	var paragraphs []paragraph
	for i, comment := range comments {
		if i == 0 || hasEmptyLine(text[comments[i-1].End():comment.Offset]) {
			paragraphs = append(paragraphs, paragraph{start: comment.Offset})
		}
		current := &paragraphs[len(paragraphs)-1]
		current.lines, current.end = appendLines(current.lines, comment.Text), comment.End()
	}
	for _, each := range paragraphs {
		classify(each.lines)
	}
	return paragraphs
}

func hasEmptyLine(between string) bool {
	for i := 0; i < len(between); {
		length := strings.IndexByte(between[i:], '\n')
		if length < 0 {
			break
		}
		if i > 0 && strings.TrimSpace(between[i:i+length]) == "" {
			return true
		}
		i += length + 1
	}
	return false
}

// appendLines adds the lines of one comment, without its marks. Of those that a
// Databricks notebook adds, only a cell's title says anything of a query.
func appendLines(lines []line, comment string) []line {
	if !strings.HasPrefix(comment, "/*") && !strings.HasPrefix(comment, "{#") {
		if isRule(comment) {
			return append(lines, line{kind: ruleLine})
		}
		if comment == "-- Databricks notebook source" || comment == "-- MAGIC" || strings.HasPrefix(comment, "-- MAGIC ") {
			return lines
		}
		if numbered, found := strings.CutPrefix(comment, "-- DBTITLE "); found {
			_, title, _ := strings.Cut(numbered, ",")
			return append(lines, line{text: strings.TrimSpace(title)})
		}
		text := strings.TrimLeft(comment, comment[:1])
		if unframed := strings.TrimRight(strings.TrimSpace(text), comment[:1]); strings.HasSuffix(unframed, " ") {
			text = unframed
		}
		return append(lines, line{text: strings.TrimRight(strings.TrimPrefix(text, " "), " \t")})
	}
	inner := strings.TrimSuffix(strings.TrimSuffix(comment[2:], "*/"), "#}")
	for text := range strings.Lines(inner) {
		text = strings.TrimSpace(text)
		if !isRule(text) {
			text = strings.TrimSpace(strings.Trim(text, "*"))
		}
		lines = append(lines, line{text: text})
	}
	return lines
}

// ownLines gives the lines after the last that is SQL or a result. If there are
// none and the query follows at once, that SQL is its old version and that result
// its own, so the lines before them count. Otherwise those are interrupted.
func (p paragraph) ownLines(touchesQuery bool) (lines []line, interrupted bool) {
	isPasted := func(l line) bool { return l.kind == codeLine || l.kind == resultLine }
	first := slices.IndexFunc(p.lines, isPasted)
	if first < 0 {
		return p.lines, false
	}
	last := len(p.lines) - 1
	for !isPasted(p.lines[last]) {
		last--
	}
	after := p.lines[last+1:]
	if touchesQuery && !slices.ContainsFunc(after, isProse) {
		return p.lines[:first], false
	}
	return after, slices.ContainsFunc(p.lines, func(l line) bool { return l.kind == codeLine })
}

// takeDirectives reads "name: x" and "subject_tree: a/b", and gives the other lines.
// "Name: Ada Lovelace" is not a directive.
func (d *description) takeDirectives(lines []line) []line {
	return slices.DeleteFunc(lines, func(l line) bool {
		if word := firstWord(l.text); word != "name" && word != "subject" {
			return false
		}
		match := directive.FindStringSubmatch(strings.TrimSpace(l.text))
		if match == nil {
			return false
		}
		if value := strings.Trim(match[2]+match[4], `"'`); strings.EqualFold(match[1]+match[3], "name") {
			d.name = value
		} else {
			d.subject = splitSubject(value)
		}
		return true
	})
}

func isRemark(lines []line) bool {
	text := prose(lines)
	return len(text) > 0 && remarksOnQuery.MatchString(text[0])
}

// isBanner reports whether the paragraph that opens a file is about the file.
func isBanner(lines []line) bool {
	text := prose(lines)
	if len(text) == 0 || isNumbered(text[0]) {
		return false
	}
	isFramed := slices.ContainsFunc(lines, func(l line) bool { return l.kind == ruleLine })
	return isFramed || slices.ContainsFunc(lines, func(l line) bool { return l.kind == creditLine }) ||
		aboutFile.MatchString(strings.Join(text, " "))
}

// prose gives the text of the lines. A framed heading is left out if text follows
// it, unless it numbers the query.
func prose(lines []line) []string {
	var text []string
	framed, frameClosed := false, false
	for _, l := range lines {
		switch {
		case l.kind == ruleLine:
			frameClosed = framed && len(text) > 0 && !isNumbered(text[0])
			framed = framed || len(text) == 0
		case l.kind == proseLine:
			if frameClosed {
				text, frameClosed = nil, false
			}
			text = append(text, l.text)
		case l.kind == emptyLine && len(text) > 0 && text[len(text)-1] != "":
			text = append(text, "")
		}
	}
	if len(text) > 0 && text[len(text)-1] == "" {
		text = text[:len(text)-1]
	}
	return text
}
