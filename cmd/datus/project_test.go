package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// project is a folder in which a test runs the real command.
type project struct {
	t   testing.TB
	dir string
	// env is added to the environment of each command.
	env []string
}

// outcome is how a command ended.
type outcome struct {
	stdout, stderr string
	code           int
}

// newProject copies a folder, such as testdata/shop, or starts empty if from is "".
func newProject(t testing.TB, from string) *project {
	t.Helper()
	p := &project{t: t, dir: t.TempDir()}
	if from != "" {
		require.NoError(t, os.CopyFS(p.dir, os.DirFS(from)))
		require.NoError(t, os.RemoveAll(p.path(".datus")))
	}
	return p
}

func (p *project) path(name string) string { return filepath.Join(p.dir, filepath.FromSlash(name)) }

func (p *project) kbFile(name string) string {
	return p.path(".datus/sub_agents/" + name + "/kb.sqlite")
}

func (p *project) read(name string) string {
	p.t.Helper()
	data, err := os.ReadFile(p.path(name))
	require.NoError(p.t, err)
	return string(data)
}

func (p *project) write(name, text string) {
	p.t.Helper()
	require.NoError(p.t, os.MkdirAll(filepath.Dir(p.path(name)), 0o777))
	require.NoError(p.t, os.WriteFile(p.path(name), []byte(text), 0o666))
}

func (p *project) replace(name, old, now string) {
	p.t.Helper()
	text := p.read(name)
	require.Contains(p.t, text, old)
	p.write(name, strings.Replace(text, old, now, 1))
}

// command prepares datus, not yet started, in the project's folder.
func (p *project) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(p.t.Context(), "datus", args...)
	command.Dir, command.Env = p.dir, append(os.Environ(), p.env...)
	return command
}

// try runs datus to its end.
func (p *project) try(args ...string) outcome {
	p.t.Helper()
	var stdout, stderr strings.Builder
	command := p.command(args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil {
		_, exited := errors.AsType[*exec.ExitError](err)
		require.True(p.t, exited, err)
	}
	return outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// run runs datus, which must succeed, and gives its standard output.
func (p *project) run(args ...string) string {
	p.t.Helper()
	result := p.try(args...)
	require.Zero(p.t, result.code, "datus %v:\n%s%s", args, result.stdout, result.stderr)
	return result.stdout
}

// query reads a subagent's KB with plain SQLite.
func (p *project) query(subagent, query string) []string {
	p.t.Helper()
	rows, err := querySQLite("file:"+filepath.ToSlash(p.kbFile(subagent))+"?mode=ro", query)
	require.NoError(p.t, err)
	return rows
}

// fingerprint lists every file of the KB folder with its checksum.
func (p *project) fingerprint() string {
	p.t.Helper()
	text, err := fingerprint(p.path(".datus"))
	require.NoError(p.t, err)
	return text
}
