package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The manual's examples are run as they are written:
//
//	console   each "$ " line is run, and must print the lines below it; "..." is any text
//	cue       a whole file, one that starts with its package, is planned on the shop example's sources
//	sh        the flags of each datus command are parsed
//
// A comment "<!-- setup: ... -->" holds commands that prepare the next example.
var (
	manualBlock   = regexp.MustCompile("(?ms)^(?:<!-- (setup):(.*?)-->|```(\\w+)\n(.*?)^```)$")
	manualCommand = regexp.MustCompile(`(?m)^datus [^#|>&\n]*`)
	manualLink    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	notInAnchor   = regexp.MustCompile(`[^\w -]`)
)

func eachManualPage(t *testing.T, test func(t *testing.T, path, text string)) {
	pages, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	for _, page := range append(pages, "../../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(page)
			require.NoError(t, err)
			test(t, page, string(text))
		})
	}
}

func TestManualExamplesRun(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	eachManualPage(t, func(t *testing.T, _, text string) {
		reader := newProject(t, "")
		require.NoError(t, os.Rename(newProject(t, "../../examples").dir, reader.path("examples")))
		kbs, err := filepath.Glob(reader.path("examples/*/.datus"))
		require.NoError(t, err)
		for _, folder := range kbs {
			require.NoError(t, os.RemoveAll(folder))
		}
		for _, block := range manualBlock.FindAllStringSubmatch(text, -1) {
			switch kind, body := block[1]+block[3], block[2]+block[4]; kind {
			case "setup":
				typeInto(reader, body)
			case "console":
				followSession(reader, body)
			case "sh":
				for _, command := range manualCommand.FindAllString(strings.ReplaceAll(body, "\\\n", ""), -1) {
					assert.Contains(t, typeInto(reader, command+" --help"), "Usage:")
				}
			case "cue":
				if strings.HasPrefix(body, "package datus") {
					shop := newProject(t, "../../examples/shop")
					require.NoError(t, os.RemoveAll(shop.path("subagents")))
					shop.write("datus.cue", body)
					shop.run("fmt", "--check")
					assert.Contains(t, shop.run("plan", "--strict"), "will be created")
				}
			}
		}
	})
}

// typeInto runs commands in a shell, and stays in the folder in which they end.
func typeInto(p *project, commands string) string {
	ending := filepath.Join(p.t.TempDir(), "folder")
	shell := exec.CommandContext(p.t.Context(), "bash", "-ec", commands+"\npwd >\"$0\"", ending)
	shell.Dir = p.dir
	output, err := shell.CombinedOutput()
	require.NoError(p.t, err, "%s\n%s", commands, output)
	folder, err := os.ReadFile(ending)
	require.NoError(p.t, err)
	p.dir = strings.TrimSpace(string(folder))
	return string(output)
}

func followSession(p *project, session string) {
	for _, step := range strings.Split("\n"+session, "\n$ ")[1:] {
		command, shown, _ := strings.Cut(step, "\n")
		want := strings.NewReplacer("\\.\\.\\.\n", ".*", `\.\.\.`, ".*").Replace(regexp.QuoteMeta(strings.TrimRight(shown, "\n")))
		assert.Regexp(p.t, `(?s)\A`+want+`\s*\z`, typeInto(p, command), command)
	}
}

func TestManualLinksLead(t *testing.T) {
	eachManualPage(t, func(t *testing.T, page, text string) {
		for _, link := range manualLink.FindAllStringSubmatch(text, -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			_, err := os.Stat(target)
			require.NoError(t, err)
			if link[2] == "" {
				continue
			}
			content, err := os.ReadFile(target)
			require.NoError(t, err)
			var anchors []string
			for line := range strings.Lines(string(content)) {
				if strings.HasPrefix(line, "#") {
					anchors = append(anchors, strings.ReplaceAll(strings.TrimSpace(notInAnchor.ReplaceAllString(strings.ToLower(line), "")), " ", "-"))
				}
			}
			assert.Contains(t, anchors, link[2], link[0])
		}
	})
}
