package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/datus/datus/compiler/catalog"
	"github.com/datus/datus/planner/render"
	"github.com/datus/datus/schema"
)

// quietFor is how long a step may take before it is worth a line.
const quietFor = time.Second

// progress implements schema.Progress.
func (s *session) progress(step string) (done func()) {
	say := func(text string) { s.note(s.style(s.Stderr).Paint(render.Dim, render.Line(text)) + "\n") }
	start, announced := time.Now(), make(chan struct{})
	timer := time.AfterFunc(quietFor, func() {
		say(step + "...")
		close(announced)
	})
	return func() {
		if !timer.Stop() {
			<-announced
			say(fmt.Sprintf("%s took %.1fs", step, time.Since(start).Seconds()))
		}
	}
}

// noteSkipped counts the statements that did not become records.
func (s *session) noteSkipped(skipped []catalog.Skip) {
	total := 0
	files := make([]string, len(skipped))
	for i, skip := range skipped {
		total += skip.Statements
		files[i] = fmt.Sprintf("%s (%d)", render.Line(skip.File), skip.Statements)
	}
	list := schema.Listed(files)
	if s.verbose {
		list = strings.Join(files, ", ")
	}
	if total > 0 {
		s.note(fmt.Sprintf("Note: skipped %s other than queries, in %s.\n\n", render.Count(total, "statement"), list))
	}
}
