package main

import (
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// watchDeadline only keeps a broken test from hanging.
const watchDeadline = time.Minute

// watchReportEnd matches from the time that a build took to the blank line after its report.
var watchReportEnd = regexp.MustCompile(`\(\d+ ms\)\.\n(Pending: .*\n)*\n`)

// watching is a running `datus watch`. Its methods read on through its output, both
// streams in one, and each returns what it has passed over.
type watching struct {
	t       testing.TB
	command *exec.Cmd
	// first is the report of the first build.
	first string

	mutex  sync.Mutex
	unread []byte
	grown  chan struct{}
	exited chan struct{}
}

// watch starts `datus watch` and waits until it is ready. It ends with the test.
func (p *project) watch(args ...string) *watching {
	p.t.Helper()
	w := &watching{t: p.t, command: p.command(append([]string{"watch"}, args...)...), grown: make(chan struct{}, 1), exited: make(chan struct{})}
	w.command.Stdout, w.command.Stderr = w, w
	require.NoError(p.t, w.command.Start())
	go func() {
		_ = w.command.Wait() // exitCode tells how it ended.
		close(w.exited)
	}()
	p.t.Cleanup(func() { <-w.exited })
	w.first = w.await("Press Ctrl-C to stop.\n\n")
	return w
}

func (w *watching) Write(data []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.unread = append(w.unread, data...)
	select {
	case w.grown <- struct{}{}:
	default:
	}
	return len(data), nil
}

// build waits for the end of the next build's report.
func (w *watching) build() string {
	w.t.Helper()
	return w.match(watchReportEnd)
}

// buildWith waits for the end of the first report that has the text.
func (w *watching) buildWith(text string) string {
	w.t.Helper()
	return w.match(regexp.MustCompile(`(?s)` + regexp.QuoteMeta(text) + `.*?(?-s)` + watchReportEnd.String()))
}

// await waits for some text.
func (w *watching) await(text string) string {
	w.t.Helper()
	return w.match(regexp.MustCompile(regexp.QuoteMeta(text)))
}

func (w *watching) match(pattern *regexp.Regexp) string {
	w.t.Helper()
	deadline := time.After(watchDeadline)
	for over := false; ; {
		text, found := w.take(pattern)
		if found {
			return text
		}
		require.False(w.t, over, "watch did not print %s, but:\n%s", pattern, text)
		select {
		case <-w.grown:
		case <-w.exited:
			over = true
		case <-deadline:
			over = true
		}
	}
}

func (w *watching) take(pattern *regexp.Regexp) (text string, found bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	at := pattern.FindIndex(w.unread)
	if at == nil {
		return string(w.unread), false
	}
	text, w.unread = string(w.unread[:at[1]]), w.unread[at[1]:]
	return text, true
}

// stop presses Ctrl-C, after which watch must exit with 0.
func (w *watching) stop() {
	w.t.Helper()
	if runtime.GOOS == "windows" {
		w.t.Skip("a process cannot be interrupted on Windows")
	}
	require.NoError(w.t, w.command.Process.Signal(os.Interrupt))
	require.Zero(w.t, w.exitCode())
}

func (w *watching) exitCode() int {
	w.t.Helper()
	select {
	case <-w.exited:
	case <-time.After(watchDeadline):
		require.FailNow(w.t, "watch did not exit")
	}
	return w.command.ProcessState.ExitCode()
}

// saveByRename saves as careful editors do: it writes beside the file, and renames.
func (p *project) saveByRename(name, old, now string) {
	p.t.Helper()
	text := p.read(name)
	require.Contains(p.t, text, old)
	p.write(name+".tmp", strings.Replace(text, old, now, 1))
	require.NoError(p.t, os.Rename(p.path(name+".tmp"), p.path(name)))
}
