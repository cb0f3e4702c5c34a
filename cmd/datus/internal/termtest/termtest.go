// Package termtest owns the pseudo-terminal through which tests use a program as
// a person would: they press keys, and wait for what an emulated screen shows.
package termtest

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"charm.land/cvt"
	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
)

// Keys, as an xterm sends them.
const (
	Enter     = "\r"
	Tab       = "\t"
	ShiftTab  = "\x1b[Z"
	Escape    = "\x1b"
	Backspace = "\x7f"
	Up        = "\x1b[A"
	Down      = "\x1b[B"
	Left      = "\x1b[D"
	PageDown  = "\x1b[6~"
	F2        = "\x1bOQ"
	CtrlC     = "\x03"
	CtrlD     = "\x04"
	CtrlJ     = "\n"
	CtrlU     = "\x15"
)

// The size of the screen, and the TERM that describes it.
const (
	Width  = 80
	Height = 24
	Term   = "xterm-256color"
)

// timeout only ends a test that would hang.
const timeout = 30 * time.Second

// Paste is what a terminal sends when text is pasted into it.
func Paste(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

// Terminal is a pseudo-terminal with a screen. It is closed when the test ends.
type Terminal struct {
	t       testing.TB
	control *os.File
	// changed is signalled after output, and drained is closed after the last.
	changed, drained chan struct{}

	mutex  sync.Mutex
	screen *cvt.Emulator
	output strings.Builder
}

// Open makes a terminal for code in this process, which reads and writes the file.
func Open(t testing.TB) (*Terminal, *os.File) {
	t.Helper()
	control, device, err := pty.Open()
	skipIfUnsupported(t, err)
	require.NoError(t, err)
	require.NoError(t, pty.Setsize(control, &pty.Winsize{Cols: Width, Rows: Height}))
	terminal := attach(t, control)
	t.Cleanup(func() { device.Close() })
	return terminal, device
}

// Process is a command that runs on a terminal.
type Process struct {
	*Terminal
	command *exec.Cmd
	exited  chan struct{}
}

// Start runs the command on a new terminal, which takes those of its standard
// streams that are nil. The command is killed if it outlives the test.
func Start(t testing.TB, command *exec.Cmd) *Process {
	t.Helper()
	command.Env = append(command.Environ(), "TERM="+Term)
	control, err := pty.StartWithSize(command, &pty.Winsize{Cols: Width, Rows: Height})
	skipIfUnsupported(t, err)
	require.NoError(t, err)
	process := &Process{Terminal: attach(t, control), command: command, exited: make(chan struct{})}
	go func() {
		_ = command.Wait() // The outcome is in ProcessState.
		close(process.exited)
	}()
	t.Cleanup(func() {
		_ = command.Process.Kill() // It has usually exited.
		<-process.exited
	})
	return process
}

// Wait waits for the command and the last of its output, and returns its exit code.
func (p *Process) Wait() int {
	p.t.Helper()
	for _, ended := range []chan struct{}{p.exited, p.drained} {
		select {
		case <-ended:
		case <-time.After(timeout):
			p.t.Fatalf("the command has not ended; the screen is:\n%s", p.Screen())
		}
	}
	return p.command.ProcessState.ExitCode()
}

func skipIfUnsupported(t testing.TB, err error) {
	if errors.Is(err, pty.ErrUnsupported) {
		t.Skip("this system has no pseudo-terminals")
	}
}

func attach(t testing.TB, control *os.File) *Terminal {
	terminal := &Terminal{
		t: t, control: control, screen: cvt.NewEmulator(Width, Height),
		changed: make(chan struct{}, 1), drained: make(chan struct{}),
	}
	go terminal.draw()
	go func() {
		// The emulator answers queries as a terminal does, and blocks until each
		// answer is read, even when the program is no longer there to take it.
		_, _ = io.Copy(control, terminal.screen)
		_, _ = io.Copy(io.Discard, terminal.screen)
	}()
	t.Cleanup(func() {
		control.Close()
		terminal.screen.Close()
	})
	return terminal
}

func (t *Terminal) draw() {
	defer close(t.drained)
	buffer := make([]byte, 64<<10)
	for {
		n, err := t.control.Read(buffer)
		t.mutex.Lock()
		t.output.Write(buffer[:n])
		_, _ = t.screen.Write(buffer[:n]) // It fails only once the test is over.
		t.mutex.Unlock()
		select {
		case t.changed <- struct{}{}:
		default:
		}
		if err != nil {
			return
		}
	}
}

// Send types the keys.
func (t *Terminal) Send(keys ...string) {
	t.t.Helper()
	_, err := t.control.WriteString(strings.Join(keys, ""))
	require.NoError(t.t, err)
}

// Screen is the text that is on the screen now.
func (t *Terminal) Screen() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.screen.String()
}

// Output is every byte written so far, with control sequences and what has scrolled away.
func (t *Terminal) Output() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.output.String()
}

// WaitFor waits until the screen shows all the texts at once.
func (t *Terminal) WaitFor(texts ...string) {
	t.t.Helper()
	deadline := time.After(timeout)
	for {
		screen := t.Screen()
		missing := slices.IndexFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
		if missing < 0 {
			return
		}
		select {
		case <-t.changed:
		case <-deadline:
			t.t.Fatalf("%q is not on the screen:\n%s", texts[missing], screen)
		}
	}
}
