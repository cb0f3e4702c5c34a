package sqlscan_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/datus/datus/compiler/sqlscan"
	"github.com/datus/datus/schema"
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
		checkScan(t, text, dialects()[int(choice)%len(dialects())])
	})
}

// TestAnyOrderOfTokens reaches the states that random bytes seldom spell.
func TestAnyOrderOfTokens(t *testing.T) {
	piece := rapid.SampledFrom(strings.Fields(`select from join with as recursive table lateral only using union all in on top
		rows values pivot cycle search set identifier oj xmlnamespaces materialized create procedure begin end case go
		query_table changetable changes containstable into temp drop clone <%j%> =======
		delimiter a b.c "d" "" 'e' [f] ( ( ) ) [ ] { } , , . ; : * - 1 ? @g #h {{i}} {%if%} {%else%} {%endif%} /*! */ \g`))
	rapid.Check(t, func(t *rapid.T) {
		separator := rapid.SampledFrom([]string{" ", "\n", ""}).Draw(t, "separator")
		text := strings.Join(rapid.SliceOfN(piece, 1, 30).Draw(t, "pieces"), separator)
		for _, dialect := range dialects() {
			checkScan(t, text, dialect)
		}
	})
}

func checkScan(t require.TestingT, text string, dialect schema.Dialect) {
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
	_, targets := sqlscan.Targets(text, dialect)
	for _, target := range targets {
		require.NotEmpty(t, target)
	}
	for _, column := range sqlscan.Columns(text, dialect) {
		require.LessOrEqual(t, len(column.Name), len(text))
	}
}
