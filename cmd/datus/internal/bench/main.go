//go:build unix

// Command bench times whole datus processes on generated projects, beside
// OpenTofu on the same records, and prints the tables of docs/performance.md.
//
//	go run ./cmd/datus/internal/bench [--runs N] [--tofu PATH] [SECTION...]
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"github.com/datus/datus/cmd/datus/internal/workload"
)

// bench is the programs under test, and a folder to work in. Its methods panic
// when a step fails: a figure from a failed run is worth nothing.
type bench struct {
	datus, tofu string
	scratch     string
	runs        int
}

func main() {
	var b bench
	pflag.IntVar(&b.runs, "runs", 5, "runs of each measurement; the median is reported")
	pflag.StringVar(&b.tofu, "tofu", "tofu", "the OpenTofu program")
	pflag.Parse()
	sections := []struct {
		name string
		run  func()
	}{{"opentofu", b.compare}, {"watch", b.watch}, {"scale", b.scale}, {"commands", b.commands}, {"shapes", b.shapes}, {"serve", b.serve}}
	var names []string
	for _, section := range sections {
		names = append(names, section.name)
	}
	if slices.ContainsFunc(pflag.Args(), func(name string) bool { return !slices.Contains(names, name) }) {
		log.Fatalf("the sections are %v", names)
	}

	b.scratch = must(os.MkdirTemp("", "datus-bench-"))
	defer os.RemoveAll(b.scratch)
	b.datus = filepath.Join(b.scratch, "datus")
	measure(exec.Command("go", "build", "-o", b.datus, "github.com/datus/datus/cmd/datus"))
	for _, section := range sections {
		if pflag.NArg() == 0 || slices.Contains(pflag.Args(), section.name) {
			fmt.Printf("\n## %s\n\n", section.name)
			section.run()
		}
	}
}

// project is a generated project.
type project struct {
	*bench
	dir string
}

func (b *bench) generate(shape workload.Shape) project {
	p := project{b, must(os.MkdirTemp(b.scratch, "project-"))}
	check(workload.Write(p.dir, shape))
	return p
}

func (p project) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.Env = p.dir, append(os.Environ(), "DATUS_KB=", "CHECKPOINT_DISABLE=1")
	return command
}

func (p project) run(args ...string) usage { return measure(p.command(p.datus, args...)) }

func (p project) remove(name string) { check(os.RemoveAll(filepath.Join(p.dir, name))) }

func (p project) editQuery() { check(workload.Edit(p.dir, workload.QueryFile, workload.QueryMark)) }

func (p project) apply() usage { return p.run("apply", "--auto-approve") }

func (p project) firstApply() usage {
	p.remove(".datus")
	return p.apply()
}

// unchangedPlan fails if there are changes.
func (p project) unchangedPlan() usage { return p.run("plan", "--detailed-exitcode") }

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
