package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// agent is an MCP client of the real command.
type agent struct {
	t *testing.T
	*mcp.ClientSession
	toolsChanged chan struct{}
}

// connectAgent opens a session with the sales subagent. An empty protocol version is the newest.
type connectAgent func(protocolVersion string) *agent

// onBothTransports runs a test on a copy of the shop, applied, for each transport.
func onBothTransports(t *testing.T, test func(*testing.T, *project, connectAgent)) {
	for _, name := range []string{"stdio", "http"} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "testdata/shop")
			p.run("apply", "--auto-approve")
			var url string
			if name == "http" {
				url = startHTTPServer(t, p)
			}
			test(t, p, func(protocolVersion string) *agent {
				if url != "" {
					return newAgent(t, &mcp.StreamableClientTransport{Endpoint: url}, protocolVersion)
				}
				command := p.command("serve", "sales")
				command.Cancel = nil // Closing the session ends it.
				return newAgent(t, &mcp.CommandTransport{Command: command}, protocolVersion)
			})
		})
	}
}

// startHTTPServer gives the URL. When the test ends, Ctrl-C must stop the server cleanly.
func startHTTPServer(t *testing.T, p *project) string {
	t.Helper()
	var stdout strings.Builder
	command := p.command("serve", "sales", "--http", ":0")
	command.Stdout, command.Cancel = &stdout, nil
	pipe, err := command.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	stderr := bufio.NewReader(pipe)
	t.Cleanup(func() {
		if runtime.GOOS == "windows" { // It cannot send Ctrl-C to one process.
			require.NoError(t, command.Process.Kill())
			assert.Error(t, command.Wait())
			return
		}
		require.NoError(t, command.Process.Signal(os.Interrupt))
		rest, _ := io.ReadAll(stderr)
		require.NoError(t, command.Wait(), string(rest))
		assert.Empty(t, stdout.String())
	})
	line, err := stderr.ReadString('\n')
	require.NoError(t, err)
	require.Regexp(t, `^Serving sales at http://127\.0\.0\.1:\d+/mcp\n$`, line)
	return strings.Fields(line)[3]
}

func newAgent(t *testing.T, transport mcp.Transport, protocolVersion string) *agent {
	t.Helper()
	a := &agent{t: t, toolsChanged: make(chan struct{}, 100)}
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { a.toolsChanged <- struct{}{} },
	})
	var err error
	a.ClientSession, err = client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: protocolVersion})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, a.Close()) })
	return a
}

func (a *agent) try(tool, arguments string) (text string, failed bool) {
	a.t.Helper()
	result, err := a.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return err.Error(), true
	}
	if result.IsError {
		return result.Content[0].(*mcp.TextContent).Text, true
	}
	structured, err := json.Marshal(result.StructuredContent)
	require.NoError(a.t, err)
	return string(structured), false
}

// call gives the structured answer, which must not be an error.
func (a *agent) call(tool, arguments string) string {
	a.t.Helper()
	text, failed := a.try(tool, arguments)
	require.False(a.t, failed, text)
	return text
}

// refusal gives the error of a call that must fail.
func (a *agent) refusal(tool, arguments string) string {
	a.t.Helper()
	text, failed := a.try(tool, arguments)
	require.True(a.t, failed, text)
	return text
}

func (a *agent) toolNames() (names []string) {
	a.t.Helper()
	for tool, err := range a.Tools(a.t.Context(), nil) {
		require.NoError(a.t, err)
		names = append(names, tool.Name)
	}
	return names
}
