package cli

import (
	"context"

	"github.com/datus/datus/schema"
)

func schemaCommand() command {
	return command{
		name:    "schema",
		summary: "Print the CUE schema of the declarations",
		example: "datus schema | less",
		declare: plain(func(_ context.Context, s *session, _ []string) error { return s.print(schema.CUE()) }),
	}
}
