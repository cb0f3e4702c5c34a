package cli

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/datus/datus/cmd/datus/internal/serve"
	"github.com/datus/datus/schema"
)

func serveCommand() command {
	return command{
		name:      "serve",
		arguments: []string{"NAME"},
		summary:   "Serve a KB to an agent over MCP",
		details: "It speaks on standard input and output, or with --http at /mcp. It reads only the KB, and follows each apply.\n" +
			"An address other than loopback needs a bearer token in " + serve.TokenVariable + ".",
		example: "datus serve sales\ndatus serve sales --kb /srv/kb --http 8080",
		declare: func(flags *pflag.FlagSet) action {
			address := flags.String("http", "", "serve streamable HTTP on `ADDR`: a port on loopback, or host:port")
			return func(ctx context.Context, s *session, args []string) error {
				if flags.Changed("http") {
					return s.serveHTTP(ctx, args[0], *address)
				}
				return s.serveStdio(ctx, args[0])
			}
		},
	}
}

func (s *session) serveStdio(ctx context.Context, name string) error {
	server, err := s.openServer(ctx, name)
	if err != nil {
		return err
	}
	defer server.Close()
	s.note("Serving " + name + " on standard input and output.\n")
	return server.ServeStdio(ctx, s.Stdin, s.Stdout)
}

func (s *session) serveHTTP(ctx context.Context, name, address string) error {
	endpoint, err := serve.NewEndpoint(address, s.Getenv(serve.TokenVariable))
	if err != nil {
		return err
	}
	server, err := s.openServer(ctx, name)
	if err != nil {
		return err
	}
	defer server.Close()
	return server.ListenAndServe(ctx, endpoint, func(url string) { s.note("Serving " + name + " at " + url + "\n") })
}

func (s *session) openServer(ctx context.Context, name string) (*serve.Server, error) {
	store, err := s.workspace.StoreForReading(ctx)
	if err != nil {
		return nil, err
	}
	return serve.New(ctx, serve.Options{
		Store: store, Name: name, Version: s.version(),
		Unavailable: func(err error) { _ = s.report(schema.Diagnose(err)) }, // The server goes on.
	})
}
