package compiler

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/datus/datus/compiler/catalog"
	"github.com/datus/datus/schema"
)

// Only a server has names that differ just in case, so these are not tested from files.
func TestTwinsAndThreeLevels(t *testing.T) {
	var records []*schema.Record
	for path := range strings.FieldsSeq("db.mart.Orders db.mart.orders db.raw.ORDERS db.Raw.events db.mart.users") {
		records = append(records, schema.NewTableRecord(strings.Split(path, "."), &schema.Table{}, nil, schema.Position{}))
	}
	tables := field{
		Section: catalog.NewSection(schema.Metadata, records), component: schema.Metadata, known: true,
		namespace: &schema.Namespace{Database: &schema.Database{Type: schema.Postgres}},
	}
	for patterns, want := range map[string]string{
		"mart.orders":         "db.mart.orders",
		"MART.Orders":         "db.mart.Orders",
		"mart.ORDERS":         "ambiguous",
		"orders":              "ambiguous",
		"*.orders":            "db.mart.orders db.raw.ORDERS",
		"raw.*":               "db.raw.ORDERS",
		"RAW.*":               "db.Raw.events db.raw.ORDERS",
		"mart.* !mart.orders": "db.mart.users",
		"users !orders":       "db.mart.users ambiguous",
		"db.*":                "missing",
		"x.db.mart.users":     "invalid",
	} {
		var declared []schema.Declared
		for text := range strings.FieldsSeq(patterns) {
			declared = append(declared, schema.Declared{Text: text})
		}
		selected, findings := tables.scope(declared, TolerateNothing)
		got := paths(selected.records)
		for _, finding := range findings {
			got = append(got, string(finding.Code))
		}
		assert.Equal(t, want, strings.Join(got, " "), patterns)
	}
}
