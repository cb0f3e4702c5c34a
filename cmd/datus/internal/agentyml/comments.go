package agentyml

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var numberedHash = regexp.MustCompile(`#(\d+);`)

// findComments gives the comment of each line of a document, or "" where it has
// none. The parser drops and moves comments, so it is asked only what is text:
// every "#" is numbered, and one whose number is in no value is in a comment.
func findComments(lines []string) ([]string, error) {
	type place struct{ line, column int }
	var hashes []place
	var numbered strings.Builder
	for line, text := range lines {
		for column, char := range []byte(text) {
			numbered.WriteByte(char)
			if char == '#' {
				numbered.WriteString(strconv.Itoa(len(hashes)) + ";")
				hashes = append(hashes, place{line, column})
			}
		}
	}
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(numbered.String()), &root); err != nil {
		return nil, fmt.Errorf("looking for the comments to keep: %w", err)
	}
	inText := map[string]bool{}
	for nodes := []*yaml.Node{&root}; len(nodes) > 0; nodes = append(nodes[1:], nodes[0].Content...) {
		for _, match := range numberedHash.FindAllStringSubmatch(nodes[0].Value, -1) {
			inText[match[1]] = true
		}
	}
	comments := make([]string, len(lines))
	for number, at := range hashes {
		if comments[at.line] == "" && !inText[strconv.Itoa(number)] {
			comments[at.line] = strings.TrimSpace(lines[at.line][at.column:])
		}
	}
	return comments, nil
}
