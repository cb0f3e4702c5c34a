//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/datus/datus/cmd/datus/internal/workload"
)

// watch times each of 1,000 saves until the KB's file has been replaced.
func (b *bench) watch() {
	const rounds, saves = 4, 250
	p := b.generate(workload.Large())
	p.apply()
	process := p.command(b.datus, "watch")
	check(process.Start())
	defer func() {
		check(process.Process.Signal(os.Interrupt))
		check(process.Wait())
	}()
	p.save(workload.QueryFile, workload.QueryMark) // This one waits for the first build.

	header("Saves", "Of", "Median", "95th percentile", "Memory after")
	for round := range rounds {
		what, name, mark := "a query", workload.QueryFile, workload.QueryMark
		if round%2 == 1 {
			what, name, mark = "a subagent's file", workload.SubagentFile, workload.SubagentMark
		}
		times := make([]time.Duration, saves)
		for i := range times {
			times[i] = p.save(name, mark)
		}
		resident := must(exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(process.Process.Pid)).Output())
		row(fmt.Sprintf("%d to %d", round*saves+1, (round+1)*saves), what, duration(percentile(times, 50)), duration(percentile(times, 95)),
			megabytes(1024*must(strconv.ParseInt(strings.TrimSpace(string(resident)), 10, 64))))
	}
}

func (p project) save(name, mark string) time.Duration {
	const rest, patience = 50 * time.Millisecond, time.Minute
	time.Sleep(rest) // The last build may still be publishing another KB.
	file := filepath.Join(p.dir, ".datus", "sub_agents", "agent0", "kb.sqlite")
	old, start := must(os.Stat(file)), time.Now()
	check(workload.Edit(p.dir, name, mark))
	for os.SameFile(old, must(os.Stat(file))) {
		if time.Sleep(time.Millisecond); time.Since(start) > patience {
			panic("a save of " + name + " did not reach its KB")
		}
	}
	return time.Since(start)
}
