//go:build unix

package main

import (
	"context"
	"encoding/json"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/datus/datus/cmd/datus/internal/workload"
)

// serve times an MCP client's calls over stdio, on a usual KB and on a huge one.
func (b *bench) serve() {
	header("KB", "Start", "`search_table`", "`describe_table`", "`list_tables`")
	for _, size := range []struct {
		name  string
		shape workload.Shape
	}{{"200 tables", single(200, 20, 1, workload.Everything)}, {"10,000 tables", single(10_000, 20, 1, workload.Everything)}} {
		p := b.generate(size.shape)
		p.apply()
		ctx, start := context.Background(), time.Now()
		transport := &mcp.CommandTransport{Command: p.command(b.datus, "serve", "agent0")}
		session := must(mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(ctx, transport, nil))
		started := time.Since(start)
		row(size.name, duration(started),
			timeTool(ctx, session, "search_table", `{"query_text": "refund amount by region"}`),
			timeTool(ctx, session, "describe_table", `{"table_name": "`+firstTable(ctx, session)+`"}`),
			timeTool(ctx, session, "list_tables", `{}`))
		check(session.Close())
	}
}

func callTool(ctx context.Context, session *mcp.ClientSession, tool, arguments string) []byte {
	result := must(session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}))
	answer := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		panic(answer)
	}
	return []byte(answer)
}

func firstTable(ctx context.Context, session *mcp.ClientSession) string {
	var answer struct {
		Tables []struct {
			Name string `json:"table_name"`
		}
	}
	check(json.Unmarshal(callTool(ctx, session, "list_tables", `{"limit": 1}`), &answer))
	return answer.Tables[0].Name
}

func timeTool(ctx context.Context, session *mcp.ClientSession, tool, arguments string) string {
	times := make([]time.Duration, 100)
	for i := range times {
		start := time.Now()
		callTool(ctx, session, tool, arguments)
		times[i] = time.Since(start)
	}
	return duration(percentile(times, 50))
}
