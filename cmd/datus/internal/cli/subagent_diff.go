package cli

import (
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/datus/datus/cmd/datus/internal/pipeline"
	"github.com/datus/datus/compiler/source"
	"github.com/datus/datus/planner/render"
)

// editText shows what happens to each file, in the manner of a plan.
func editText(edit pipeline.Edit, style render.Style) string {
	var text strings.Builder
	for _, change := range edit.Changes {
		before, exists := edit.Before(change)
		verb, after := "changed", change.Text
		switch {
		case change.Delete:
			verb, after = "deleted", ""
		case !exists:
			verb = "created"
		}
		text.WriteString("  " + style.Paint(render.Bold, "# "+render.Line(change.Name)+" will be "+verb) + "\n")
		if source.Extension(change.Name) == ".cue" || style.Verbose {
			text.WriteString(fileDiff(before, after, style))
		}
		text.WriteString("\n")
	}
	return text.String()
}

// fileDiff shows the changed lines among their neighbours.
func fileDiff(before, after string, style render.Style) string {
	var text strings.Builder
	_, hunks, _ := strings.Cut(string(diff.Diff("", []byte(before), "", []byte(after))), " @@\n")
	for line := range strings.Lines(hunks) {
		sign, rest := line[:1], render.Line(strings.ReplaceAll(strings.TrimSuffix(line[1:], "\n"), "\t", "    "))
		switch sign {
		case "@":
			sign, rest = " ", style.Paint(render.Dim, "...")
		case `\`: // The remark that a file has no last line end.
			continue
		}
		text.WriteString(strings.TrimRight("  "+style.Paint(diffColor(sign), sign)+" "+rest, " ") + "\n")
	}
	return text.String()
}

func diffColor(sign string) render.Color {
	if sign == "-" {
		return render.Red
	}
	return render.Green
}
