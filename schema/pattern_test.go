package schema_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/datus/datus/schema"
)

func parse(t require.TestingT, text string) schema.Pattern {
	pattern, err := schema.ParsePattern(text)
	require.NoError(t, err, text)
	return pattern
}

func TestPatternMatches(t *testing.T) {
	right, left := schema.AlignRight, schema.AlignLeft
	for _, test := range []struct {
		pattern string
		align   schema.Alignment
		path    schema.Path
		want    bool
	}{
		{"orders", right, schema.Path{"db", "mart", "orders"}, true},
		{"mart", right, schema.Path{"db", "mart", "orders"}, false},
		{" MART.* ", right, schema.Path{"db", "mart", "orders"}, true},
		{"a.db.mart.orders", right, schema.Path{"db", "mart", "orders"}, false},
		{"order_*", right, schema.Path{"db", "orderXsecret"}, false},
		{"order%", right, schema.Path{"db", "orders"}, false},
		{"a*a", right, schema.Path{"a"}, false},
		{"*b*b", right, schema.Path{"abab"}, true},
		{"db*orders", right, schema.Path{"db", "orders"}, false},
		{`"a*"`, right, schema.Path{"ab"}, false},
		{"`order it`*", right, schema.Path{"Order Items"}, true},
		{`"say ""hi"""`, right, schema.Path{`say "hi"`}, true},
		{`"C:\users"`, right, schema.Path{`C:\users`}, true},
		{"ÜBER.销售*", right, schema.Path{"über", "销售额"}, true},
		{"sales", left, schema.Path{"sales", "monthly", "eur"}, true},
		{"sales", left, schema.Path{"salesforce"}, false},
		{"monthly", left, schema.Path{"sales", "monthly"}, false},
		{"sales.*", left, schema.Path{"sales"}, false},
	} {
		assert.Equal(t, test.want, parse(t, test.pattern).Matches(test.path, test.align), "%s on %s", test.pattern, test.path)
	}
}

func TestInvalidPatternsSayWhy(t *testing.T) {
	for text, why := range map[string]string{
		"": "empty segment", "!": "empty segment", "a.": "empty segment", "a..b": "empty segment", "!!a": "more than one",
		`"a`: "never closed", "a.`b": "never closed", "a b": "space", "a,b": "comma", "\xff": "UTF-8",
	} {
		_, err := schema.ParsePattern(text)
		assert.ErrorContains(t, err, why, text)
	}
}

func TestPatternCovers(t *testing.T) {
	for pair, want := range map[string]bool{
		"hr.* hr.salaries": true, "hr.salaries hr.*": false, "* hr.*": true, "hr.* *": false,
		"sal* salar*": true, "salar* sal*": false, "salaries hr.salaries": true, `"a*" a*`: false,
	} {
		wide, narrow, _ := strings.Cut(pair, " ")
		assert.Equal(t, want, parse(t, wide).Covers(parse(t, narrow), schema.AlignRight), pair)
	}
}

func TestSplitPatterns(t *testing.T) {
	assert.Equal(t, []string{"a", `"b,c".*`, "!`d,\"`", "e"}, schema.SplitPatterns(" a,, \"b,c\".* ,!`d,\"`\ne,"))
}

func TestAPrintedPathIsAPatternForItself(t *testing.T) {
	awkward := rapid.StringOf(rapid.RuneFrom([]rune("aU.*!\"` ,\\u0041\x1b\n\u202e销")))
	rapid.Check(t, func(t *rapid.T) {
		path := schema.Path(rapid.SliceOfN(rapid.OneOf(awkward, rapid.String()), 1, 4).Draw(t, "path"))
		require.False(t, strings.ContainsFunc(path.String(), schema.Unprintable))
		parsed, err := schema.ParsePath(path.String())
		require.NoError(t, err)
		require.Equal(t, path, parsed)
		require.True(t, parse(t, path.String()).Matches(path, schema.AlignRight))
	})
}

func FuzzParsePattern(f *testing.F) {
	for _, seed := range []string{"shop.order_*", `!"My DB".*`, "`a``b`*c", `"\u001b"`, `*"!"`, `""`} {
		f.Add(seed, "shop")
	}
	f.Fuzz(func(t *testing.T, text, name string) {
		pattern, err := schema.ParsePattern(text)
		if err != nil {
			return
		}
		again := parse(t, pattern.String())
		require.Equal(t, pattern, again)
		require.True(t, pattern.Covers(again, schema.AlignLeft))
		if path := (schema.Path{name}); !pattern.HasWildcard() && len(pattern.Segments) == 1 {
			require.Equal(t, schema.Fold(name) == schema.Fold(pattern.Segments[0].Prefix()), pattern.Matches(path, schema.AlignLeft))
		}
	})
}
