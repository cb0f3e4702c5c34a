package metrics

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/datus/datus/schema"
)

var yamlErrorPrefix = regexp.MustCompile(`^yaml: (?:line \d+: )?`)

// yamlProblem explains an error that the YAML library gave with unread bytes to go.
func (r *reader) yamlProblem(err error, unread int) schema.Diagnostic {
	lines := slices.Collect(strings.Lines(r.file.Text))
	stopped := r.file.At(len(r.file.Text) - unread).Line
	fault := faultyLine(lines[:min(stopped, len(lines))], err.Error())
	at := schema.Position{File: r.file.Name, Line: fault + 1}
	problem := yamlErrorPrefix.ReplaceAllLiteralString(err.Error(), "")
	if strings.HasPrefix(problem, "exceeded max depth") {
		return tooDeep(at)
	}

	advice := `Check the indentation, and put quotes around text that starts with "{{" or holds ": ".`
	switch line := lines[fault]; {
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		advice = "The line is indented with a tab. Use spaces."
	case strings.HasPrefix(line, "```"):
		advice = "Remove the Markdown code fence."
	case strings.Contains(lines[max(fault-1, 0)]+line, "\u00a0"):
		advice = "This line or the one above has a no-break space. Use an ordinary one."
	}
	return schema.Errorf(schema.CodeSyntax, at, "broken YAML: %s", problem).WithDetail(advice)
}

// faultyLine gives the index of the first line up to which the text fails with
// the message. The line in the message will not do: it is often the start of a
// block, or missing. Each try is a parse, so the last lines are tried first.
func faultyLine(lines []string, message string) int {
	fails := func(last int) bool { return yamlError(strings.Join(lines[:last+1], "")) == message }
	start := max(len(lines)-64, 0)
	if start > 0 && fails(start) {
		return sort.Search(start, fails)
	}
	return start + sort.Search(len(lines)-1-start, func(i int) bool { return fails(start + i) })
}

// yamlError gives the library's message for a text, or "" if it is sound.
func yamlError(text string) string {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		if err := decoder.Decode(&yaml.Node{}); errors.Is(err, io.EOF) {
			return ""
		} else if err != nil {
			return err.Error()
		}
	}
}
