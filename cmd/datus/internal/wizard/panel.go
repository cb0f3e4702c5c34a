package wizard

import (
	"fmt"

	"charm.land/huh/v2"
	"charm.land/lipgloss/v2"
)

// panel is what is shown under a list of patterns: candidates, a preview or problems.
type panel struct {
	heading  string
	problems []string
	entries  []string
	// picked counts from 1, and is 0 while no entry is picked.
	picked int
	// first is an entry on the page that is shown, and pageSize how many fitted last.
	first, pageSize int
}

// turn moves by whole pages.
func (p *panel) turn(pages int) {
	p.first = max(0, min(p.first+pages*p.pageSize, len(p.entries)-1))
}

// pickNext picks the entry after the picked one, going round, and returns it.
func (p *panel) pickNext() string {
	p.first = p.picked % len(p.entries)
	p.picked = p.first + 1
	return p.entries[p.first]
}

func (p *panel) view(width, height int, theme *huh.Styles) string {
	text := stack(remark(theme.Focused.NoteTitle, p.heading, width), p.viewProblems(width, theme))
	if len(p.entries) == 0 {
		return text
	}
	// The last line is kept for the page number.
	rows := max(height-lipgloss.Height(text)-1, 1)
	p.pageSize = rows
	start := p.first - p.first%rows
	end := min(start+rows, len(p.entries))
	lines := []string{text}
	for i := start; i < end; i++ {
		marker, style := "  ", theme.Focused.Option
		if i+1 == p.picked {
			marker, style = "> ", theme.Focused.SelectedOption
		}
		lines = append(lines, style.Render(clip(marker+printable(p.entries[i]), width)))
	}
	if len(p.entries) > rows {
		position := fmt.Sprintf("  %d-%d of %d · PgUp PgDn for more", start+1, end, len(p.entries))
		lines = append(lines, theme.Focused.Description.Render(position))
	}
	return stack(lines...)
}

// viewProblems shows the first problem, and how many are behind it.
func (p *panel) viewProblems(width int, theme *huh.Styles) string {
	const maxLines = 4
	if len(p.problems) == 0 {
		return ""
	}
	text := remark(theme.Focused.ErrorMessage.MaxHeight(maxLines), p.problems[0], width)
	if more := len(p.problems) - 1; more > 0 {
		text = stack(text, theme.Focused.ErrorMessage.Render(fmt.Sprintf("(and %d more)", more)))
	}
	return text
}
