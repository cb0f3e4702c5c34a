package render

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/datus/datus/schema"
)

// maxAnnotations bounds those of one severity. GitHub shows no more for a whole job.
const maxAnnotations = 50

// Annotations writes diagnostics as GitHub Actions workflow commands. folder is
// the project's place in its repository.
func Annotations(diagnostics schema.Diagnostics, folder string) string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	var text strings.Builder
	counts := map[schema.Severity]int{}
	for _, diagnostic := range diagnostics.Sorted() {
		if counts[diagnostic.Severity]++; counts[diagnostic.Severity] > maxAnnotations {
			continue
		}
		fmt.Fprintf(&text, "::%s ", diagnostic.Severity)
		if file := diagnostic.File; file != "" {
			if !filepath.IsAbs(file) && !filepath.IsAbs(folder) {
				file = path.Join(folder, file)
			}
			fmt.Fprintf(&text, "file=%s,", property.Replace(Line(file)))
		}
		if diagnostic.Line > 0 {
			fmt.Fprintf(&text, "line=%d,", diagnostic.Line)
		}
		if diagnostic.Line > 0 && diagnostic.Column > 0 {
			fmt.Fprintf(&text, "col=%d,", diagnostic.Column)
		}
		message := strings.TrimSpace(Line(diagnostic.Summary) + "\n" + Indent("", diagnostic.Detail))
		fmt.Fprintf(&text, "title=%s::%s\n", property.Replace("datus: "+string(diagnostic.Code)), data.Replace(message))
	}
	return text.String()
}

// indentedCommand leaves out a line that starts with its colons: users' text is
// always indented or behind a label, so only Annotations writes one.
var indentedCommand = regexp.MustCompile(`(?m)^([\t\pZ]+)::`)

// Inert spells out one character of all that a runner would take for a command:
// "::" after an indentation, and "##[" anywhere. JSON keeps its meaning.
func Inert(text string) string {
	text = strings.ReplaceAll(text, "##[", `##\u005b`)
	if !strings.Contains(text, "::") {
		return text
	}
	return indentedCommand.ReplaceAllString(text, `$1\u003a:`)
}
