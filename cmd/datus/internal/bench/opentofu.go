//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/datus/datus/cmd/datus/internal/workload"
	"github.com/datus/datus/planner/kb"
)

// compare runs datus and OpenTofu by turns on the same records.
func (b *bench) compare() {
	header("Case", "datus", "OpenTofu", "Times faster")
	versus := func(name string, ours, theirs usage) {
		row(name, ours.String(), theirs.String(), ratio(theirs.time, ours.time))
	}
	var change, unchanged usage
	for _, size := range []struct {
		name  string
		shape workload.Shape
	}{{"Small", workload.Small()}, {"Large", workload.Large()}} {
		p := b.generate(size.shape)
		firstApply := p.firstApply()
		tofu := project{b, must(os.MkdirTemp(b.scratch, "tofu-"))}
		tofu.mirror(p)
		tofu.runTofu("init")
		tofu.runTofu("plan", "-out=saved")
		versus(size.name+": first apply", firstApply, b.median(func() usage {
			tofu.remove("terraform.tfstate")
			return tofu.runTofu("apply", "saved")
		}))

		unchanged = p.unchangedPlan()
		versus(size.name+": unchanged plan", unchanged, b.median(func() usage { return tofu.runTofu("plan", "-detailed-exitcode") }))

		p.editQuery()
		changed := b.median(func() usage { return p.run("plan") })
		change = b.median(func() usage {
			p.editQuery()
			return p.run("apply", "--auto-approve")
		})
		tofu.mirror(p)
		versus(size.name+": plan of one changed record", changed, b.median(func() usage { return tofu.runTofu("plan") }))
	}
	fmt.Printf("\nLarge: an apply of one change takes %s, %.2f times the unchanged plan.\n", change, change.time.Seconds()/unchanged.time.Seconds())
}

func (p project) runTofu(command string, args ...string) usage {
	return measure(p.command(p.tofu, append([]string{command, "-no-color", "-input=false"}, args...)...))
}

// mirror writes one terraform_data block for each KB of a project, with its records as a literal map.
func (p project) mirror(from project) {
	ctx, store := context.Background(), kb.NewStore(filepath.Join(from.dir, ".datus"), "")
	literal := strings.NewReplacer("${", "$${", "%{", "%%{")
	var text strings.Builder
	for _, name := range must(store.Names()) {
		reader := must(store.Open(ctx, name))
		fmt.Fprintf(&text, "resource \"terraform_data\" %q {\n  input = {\n", name)
		for _, record := range must(reader.KB(ctx)).Records {
			fmt.Fprintf(&text, "    %q = %s\n", string(record.Kind)+" "+record.Key().Path, literal.Replace(strconv.Quote(record.Body)))
		}
		text.WriteString("  }\n}\n")
		check(reader.Close())
	}
	check(os.WriteFile(filepath.Join(p.dir, "main.tf"), []byte(text.String()), 0o666))
}
