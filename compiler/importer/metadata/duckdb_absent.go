//go:build !duckdb

package metadata

import (
	"context"

	"github.com/datus/datus/schema"
)

func openDuckDB(context.Context, []File) (engine, error) {
	return nil, schema.Errorf(schema.CodeSource, schema.Position{}, "this build of datus cannot read DuckDB").
		WithDetail("Install one that can with `go install -tags duckdb ./cmd/datus`, which needs a C compiler.")
}
