package wizard

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/datus/datus/schema"
)

func TestCompleteTables(t *testing.T) {
	for typed, want := range map[string]completion{
		"":              {candidates: []string{"hr.", "shop.", "销售."}},
		"a, ! ":         {stem: "a, ! ", candidates: []string{"hr.", "shop.", "销售."}},
		"a,!CUS":        {stem: "a,!", candidates: []string{"Customers"}, shared: "Customers"},
		"or":            {candidates: []string{"hr.orders", "order_items", "shop.orders"}, shared: "order"},
		"HR.":           {stem: "HR.", candidates: []string{"orders", "people"}},
		"*.p":           {stem: "*.", candidates: []string{"people"}, shared: "people"},
		"shop.*items":   {stem: "shop.", candidates: []string{`"line items"`, "order_items"}, wildcard: true},
		"shop.`line ":   {stem: "shop.", candidates: []string{`"line items"`}, shared: `"line items"`},
		`"a,b", "v1.`:   {stem: `"a,b", `, candidates: []string{`"v1.2"`}, shared: `"v1.2"`},
		"销售.":           {stem: "销售.", candidates: []string{"订单明细", "订单汇总"}, shared: "订单"},
		"shop.orders.x": {stem: "shop.orders."},
		"shop..":        {},
	} {
		t.Run(typed, func(t *testing.T) { assert.Equal(t, want, complete(typed, shop().tables, schema.AlignRight)) })
	}
}

func TestSubjectsCompleteOnlyFromTheTop(t *testing.T) {
	subjects := shop().subjects
	assert.Empty(t, complete("dai", subjects, schema.AlignLeft).candidates)
	assert.Equal(t, []string{"daily.", "total"}, complete("Revenue.", subjects, schema.AlignLeft).candidates)
}

func TestTabAloneSpellsOutAnyPath(t *testing.T) {
	segment := rapid.StringOfN(rapid.RuneFrom([]rune("aAx.,*!\"` \\u订\x1b\n")), 1, 6, -1)
	rapid.Check(t, func(t *rapid.T) {
		path := schema.Path(rapid.SliceOfN(segment, 1, 3).Draw(t, "path"))
		typed := "other, !"
		for range path {
			found := complete(typed, []schema.Path{path}, schema.AlignLeft)
			require.Len(t, found.candidates, 1)
			typed = found.stem + found.candidates[0]
		}
		assert.Equal(t, "other, !"+path.String(), typed)
	})
}

func BenchmarkComplete(b *testing.B) {
	paths := manyTables()
	for name, typed := range map[string]string{"top": "", "one database": "db07.", "every table": "t"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				complete(typed, paths, schema.AlignRight)
			}
		})
	}
}
