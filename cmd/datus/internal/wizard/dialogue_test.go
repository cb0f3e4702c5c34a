package wizard

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/datus/datus/cmd/datus/internal/termtest"
	"github.com/datus/datus/schema"
)

func TestAdd(t *testing.T) {
	s := start(t, Options{Namespaces: []string{"hr", "shop"}})
	s.Send("sales", enter, `销售 "x" \(y)`, termtest.CtrlJ, "More.", enter, down, enter)
	s.WaitFor("Step 2 of 4")
	s.Send(" ", enter, "files, web", enter)
	s.WaitFor("Step 3 of 4", "an empty list picks nothing")
	s.Send("shop.*, !shop.orders", enter)
	s.WaitFor("▸ Metrics")
	s.Send(enter, "users", enter)
	s.WaitFor("Step 4 of 4")
	s.Send("Use EUR, always.", enter, termtest.Paste("One.\r\nTwo."), enter, enter)
	s.WaitFor("▸ Prompt template")
	s.Send(down, enter)

	answers, err := s.wait()
	require.NoError(t, err)
	assert.Equal(t, Answers{
		Name: "sales", Namespace: "shop", Description: "销售 \"x\" \\(y)\nMore.",
		Tools: []string{"db_tools"}, MCP: []string{"files", "web"},
		Tables: []string{"shop.*", "!shop.orders"}, SQLs: []string{"users"},
		Rules: []string{"Use EUR, always.", "One.", "Two."}, Template: true,
	}, answers)
}

func TestRefusesBadAnswersAndGoesBack(t *testing.T) {
	s := start(t, Options{Taken: []string{"Sales"}})
	s.Send("9", enter)
	s.WaitFor("▸ Name", "a name starts with a letter")
	s.Send(termtest.Backspace, "sALES", enter)
	s.WaitFor("▸ Name", "already a subagent named Sales")
	s.Send("2", enter, enter)
	s.WaitFor("a description is required")
	s.Send(back, "b", enter, "Text.", enter, enter, "web, web", enter)
	s.WaitFor("web is listed twice")
	s.Send(termtest.CtrlU)

	assert.Equal(t, Answers{Name: "sALES2b", Description: "Text."}, s.finish())
}

func TestCancel(t *testing.T) {
	ways := map[string]func(*session){
		"Esc":     func(s *session) { s.Send(termtest.Escape) },
		"Ctrl-C":  func(s *session) { s.Send(termtest.CtrlC) },
		"context": func(s *session) { s.cancel() },
	}
	for name, cancel := range ways {
		for _, title := range []string{"Description", "Native tools", "Tables", "Rules"} {
			t.Run(name+" at "+title, func(t *testing.T) {
				s := startAt(t, title, Answers{}, shop())
				cancel(s)
				answers, err := s.wait()
				require.ErrorIs(t, err, ErrCancelled)
				assert.Zero(t, answers)
			})
		}
	}
}

func TestLeavesTheTerminalReadyForAPrompt(t *testing.T) {
	s := startAt(t, "Rules", Answers{}, shop())
	s.Send(enter, enter)
	_, err := s.wait()
	require.NoError(t, err)

	s.Send("yes", enter)
	s.WaitFor("yes")
	line, err := bufio.NewReader(s.device).ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, "yes\n", line)
	assert.NotContains(t, s.Screen(), "Step 4")
}

func TestNeedsATerminal(t *testing.T) {
	_, err := Run(t.Context(), Options{Input: strings.NewReader(""), Output: io.Discard})
	assert.ErrorIs(t, err, ErrNoTerminal)
}

func awkwardAnswers() Answers {
	answers := Answers{
		Name: "sales", Namespace: "shop", Description: " 销售\tfirst\r\n\x1b[31m" + strings.Repeat("很长的描述。\n", 200),
		Tools:   []string{"filesystem_tools.grep", "db_tools.*", "context_search_tools.search_metrics"},
		MCP:     []string{"web", " files", "web"},
		Rules:   []string{"First\n\tsecond line\n", " padded ", strings.Repeat("金额用欧元。", 40)},
		Metrics: []string{" `revenue` "}, SQLs: []string{},
	}
	for i := range 500 {
		answers.Tables = append(answers.Tables, fmt.Sprintf("gone.table_%d", i))
	}
	return answers
}

func TestUpdateOpensFilledInAndReturnsWhatIsUntouched(t *testing.T) {
	s := start(t, Options{
		Initial: awkwardAnswers(), Updating: true, Taken: []string{"sales"},
		Namespaces: []string{"hr", "shop"}, HasTemplate: true,
	})
	for _, shown := range []string{
		"很长的描述。", "> shop", "[x] db_tools", "web, files, web", "gone.table_499", "`revenue`", "▸ Reference SQL", "First↵",
	} {
		// The first and the last line of the frame show that all of it fits.
		s.WaitFor("Update sales", shown, "Esc cancel")
		s.Send(enter)
	}
	answers, err := s.wait()
	require.NoError(t, err)
	assert.Equal(t, awkwardAnswers(), answers)
}

func TestEditingAListKeepsItsOtherItems(t *testing.T) {
	s := startAt(t, "Metrics", awkwardAnswers(), shop())
	s.Send(", users", enter)
	s.WaitFor("▸ Reference SQL")
	s.Send(enter, "New.")

	answers := s.finish()
	assert.Equal(t, []string{" `revenue` ", "users"}, answers.Metrics)
	assert.Equal(t, append(awkwardAnswers().Rules, "New."), answers.Rules)
}

func TestEditingADescriptionKeepsItsOtherLines(t *testing.T) {
	const kept = "a\tb\na    b\n\tc\a\nEnd."
	s := start(t, Options{Initial: Answers{Name: "sales", Description: kept}, Updating: true})
	s.Send(" More.")
	assert.Equal(t, kept+" More.", s.finish().Description)
}

func TestSearchToolBringsTheTreeTool(t *testing.T) {
	s := startAt(t, "Native tools", Answers{}, shop())
	toSearchMetrics := strings.Repeat(down, len(schema.ToolGroups()[0].Methods)+3)
	s.Send(toSearchMetrics, " ")
	s.WaitFor("[x]   list_domain_layers_tree", "> [x]   search_metrics", "is picked too", "which subjects there are")
	s.Send(termtest.Up, " ") // It cannot be dropped while it is needed.

	assert.Equal(t, []string{"context_search_tools.search_metrics", schema.TreeTool}, s.finish().Tools)
}

func TestPickingAndDroppingAToolChangesNothing(t *testing.T) {
	initial := []string{"db_tools.*", "date_parsing_tools"}
	s := startAt(t, "Native tools", Answers{Tools: initial}, shop())
	s.Send(" ")
	s.WaitFor("[ ] db_tools")
	s.Send(" ")
	assert.Equal(t, initial, s.finish().Tools)
}

func TestToggled(t *testing.T) {
	const group, parse, today = "date_parsing_tools", "date_parsing_tools.parse_temporal_expressions", "date_parsing_tools.get_current_date"
	for name, test := range map[string]struct {
		declared []string
		tool     string
		want     []string
	}{
		"a method is added last":       {[]string{"db_tools.*"}, today, []string{"db_tools.*", today}},
		"a method is dropped":          {[]string{today, parse}, today, []string{parse}},
		"a group replaces its methods": {[]string{today, "db_tools"}, group, []string{"db_tools", group}},
		"a group is dropped":           {[]string{group + ".*", today, "db_tools"}, group, []string{"db_tools"}},
		"a method leaves its group":    {[]string{group + ".*"}, today, []string{parse}},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, test.want, toggled(test.declared, test.tool)) })
	}
}

func TestNoColor(t *testing.T) {
	const colour = `\x1b\[(\d+;)*3\d[;m]`
	assert.Regexp(t, colour, start(t, Options{}).Output())
	assert.NotRegexp(t, colour, start(t, Options{NoColor: true}).Output())
}
