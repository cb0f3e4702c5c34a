//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/datus/datus/cmd/datus/internal/workload"
)

// commands times each other command, on the small and the large workload.
func (b *bench) commands() {
	projects := []project{b.generate(workload.Small()), b.generate(workload.Large())}
	for _, p := range projects {
		for _, args := range []string{"init -q", "add .", "-c user.name=bench -c user.email=bench@example.com -c gc.auto=0 commit -qm base"} {
			measure(p.command("git", strings.Fields(args)...))
		}
		p.apply()
		p.editQuery()
		agent := "agent:\n  services:\n    datasources:\n      warehouse: {type: sqlite, path_pattern: data/*.sqlite}\n"
		check(os.WriteFile(filepath.Join(p.dir, ".agent.yml"), []byte(agent), 0o666))
	}
	header("Command", "Small", "Large")
	for _, command := range []struct{ line, removeFirst string }{
		{line: "version"},
		{line: "validate"},
		{line: "validate --sql"},
		{line: "catalog"},
		{line: "catalog --json"},
		{line: "explain db0.fact_*"},
		{line: "subagent list"},
		{line: "show agent0"},
		{line: "search agent0 refund amount by region"},
		{line: "plan --base HEAD --markdown"},
		{line: "plan --kb .new --markdown"},
		{line: "plan --kb .new --out .saved"},
		{line: "apply --kb .new .saved", removeFirst: ".new"},
		{line: "bootstrap-kb --kb .new", removeFirst: ".new"},
		{line: "export --into .agent.yml"},
		{line: "-C .imported import ../.agent.yml", removeFirst: ".imported"},
	} {
		var trials []trial
		for _, p := range projects {
			trials = append(trials, func() usage {
				if command.removeFirst != "" {
					p.remove(command.removeFirst)
				}
				return p.run(strings.Fields(command.line)...)
			})
		}
		used := b.byTurns(trials...)
		row("`"+command.line+"`", used[0].String(), used[1].String())
	}
}
