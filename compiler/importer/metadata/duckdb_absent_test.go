//go:build !duckdb

package metadata

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/datus/datus/schema"
)

func TestDuckDBSaysHowToInstallIt(t *testing.T) {
	assert.Contains(t, mustFail(t, filesOf(schema.DuckDB, writeFile(t, "a.duckdb", "x"))).Detail, "go install -tags duckdb ./cmd/datus")
}
