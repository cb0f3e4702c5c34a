package cli

import (
	"os"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"charm.land/lipgloss/v2/table"
	"golang.org/x/term"
)

// table draws cells that are already safe to print. On a terminal they are
// wrapped to its width; elsewhere they stay whole, to be searched.
func (s *session) table(headers []string, rows [][]string) string {
	// As a header, the first row would be cut short where other rows are wrapped.
	cells := append([][]string{headers}, rows...)
	widths := columnWidths(cells)
	padding := 1
	if room := s.terminalWidth() - len(headers) - 1; room > 0 {
		if room < len(headers)*roomyColumn && totalWidth(widths)+2*len(headers) > room {
			padding = 0
		}
		narrowColumns(widths, room-2*padding*len(headers))
	}
	for _, row := range cells {
		for i, cell := range row {
			row[i] = wrapBullets(cell, widths[i])
		}
	}
	bold := s.style(s.Stdout).Color
	return table.New().Border(lipgloss.NormalBorder()).BorderRow(true).Rows(cells...).
		StyleFunc(func(row, column int) lipgloss.Style {
			return lipgloss.NewStyle().Padding(0, padding).Width(widths[column] + 2*padding).Bold(bold && row == 0)
		}).String() + "\n"
}

const (
	// roomyColumn is the average width below which padding costs too much.
	roomyColumn = 16
	// narrowestColumn holds one wide character.
	narrowestColumn = 2
)

func columnWidths(cells [][]string) []int {
	widths := make([]int, len(cells[0]))
	for _, row := range cells {
		for i, cell := range row {
			widths[i] = max(widths[i], lipgloss.Width(lipgloss.NewStyle().Render(cell)))
		}
	}
	return widths
}

func totalWidth(widths []int) (sum int) {
	for _, width := range widths {
		sum += width
	}
	return sum
}

// narrowColumns takes from the widest columns until all fit, so that short cells, such
// as names, stay whole.
func narrowColumns(widths []int, room int) {
	for excess := totalWidth(widths) - room; excess > 0; excess-- {
		widest := slices.Index(widths, slices.Max(widths))
		if widths[widest] <= narrowestColumn {
			return
		}
		widths[widest]--
	}
}

// wrapBullets wraps the items of a Markdown list clear of their bullets. The table
// would leave a bullet alone on its line before text without spaces, such as Chinese.
func wrapBullets(cell string, width int) string {
	const bullet, indent = "- ", "  "
	lines := strings.Split(cell, "\n")
	for i, line := range lines {
		if item, found := strings.CutPrefix(line, bullet); found && width >= len(bullet)+narrowestColumn {
			lines[i] = bullet + strings.ReplaceAll(lipgloss.Wrap(item, width-len(bullet), ""), "\n", "\n"+indent)
		}
	}
	return strings.Join(lines, "\n")
}

// terminalWidth is zero unless the results go to a terminal.
func (s *session) terminalWidth() int {
	file, isFile := s.Stdout.(*os.File)
	if !isFile {
		return 0
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return width
}
