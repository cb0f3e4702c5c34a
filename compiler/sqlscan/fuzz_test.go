package sqlscan_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/datus/datus/compiler/sqlscan"
)

// FuzzScanner checks that any text is scanned without a panic, into pieces that
// lie where they say they do.
func FuzzScanner(f *testing.F) {
	for i := range dialects() {
		f.Add("-- a\nwith recursive x (i) as (select 1 from a.b c) select [d], `e.f`, N'g' from x, lateral (table y) z;", uint8(i))
		f.Add("DELIMITER $$\ncreate procedure p() begin /*! select 1 */; end$$\nGO\ncopy t from stdin;\n\\.\n\\g", uint8(i))
		f.Add("{% set a %}{% endset %} select top (1) $t$ $t$, :p, #p#, ${p}, %(p)s from {{ ref('a') }} join a-1.b_* on {k: 1}", uint8(i))
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		dialect := dialects()[int(choice)%len(dialects())]
		end := 0
		for token := range sqlscan.Tokens(text, dialect) {
			require.NotEmpty(t, token.Text)
			require.GreaterOrEqual(t, token.Offset, end)
			require.Equal(t, text[token.Offset:token.End()], token.Text)
			require.LessOrEqual(t, len(token.Name()), len(token.Text))
			end = token.End()
		}

		statements, err := sqlscan.Split(text, dialect)
		if err != nil {
			var failure *sqlscan.Error
			require.ErrorAs(t, err, &failure)
			require.LessOrEqual(t, failure.Offset, len(text))
		}
		end = 0
		for _, statement := range statements {
			require.GreaterOrEqual(t, statement.Offset, end)
			require.True(t, strings.HasPrefix(text[statement.Offset:], statement.SQL))
			require.Equal(t, strings.Count(text[:statement.Offset], "\n")+1, statement.Line)
			end = statement.Offset + len(statement.SQL)
		}

		tables := sqlscan.Analyze(text, dialect).Tables
		require.True(t, slices.IsSortedFunc(tables, slices.Compare))
		for _, table := range tables {
			require.NotEmpty(t, table)
			require.NotContains(t, table, "")
		}
		for _, column := range sqlscan.Columns(text, dialect) {
			require.LessOrEqual(t, len(column.Name), len(text))
		}
	})
}
