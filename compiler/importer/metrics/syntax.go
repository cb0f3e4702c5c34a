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

// yamlProblem explains an error of the YAML library. The line that the library
// names is often the start of a block, or missing, so the fault is found as the
// first line up to which the file fails in the same way.
func (r *reader) yamlProblem(err error) schema.Diagnostic {
	lines := slices.Collect(strings.Lines(r.file.Text))
	fault := sort.Search(len(lines)-1, func(last int) bool {
		return yamlError(strings.Join(lines[:last+1], "")) == err.Error()
	})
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
