package yamltree_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/datus/datus/compiler/source"
	"github.com/datus/datus/compiler/source/yamltree"
	"github.com/datus/datus/schema"
)

func refusal(t *testing.T, text string) schema.Diagnostic {
	t.Helper()
	_, err := yamltree.Parse(source.File{Name: "a.yml", Text: text})
	problems := schema.Diagnose(err)
	require.Len(t, problems, 1)
	assert.Equal(t, "a.yml", problems[0].File)
	return problems[0]
}

// repeated formats a line for each number from 1 to count, and the number before it.
func repeated(count int, format string) string {
	var text strings.Builder
	for i := 1; i <= count; i++ {
		fmt.Fprintf(&text, format+"\n", i, i-1)
	}
	return text.String()
}

func TestASyntaxErrorNamesItsLineAndCause(t *testing.T) {
	for _, test := range []struct {
		text            string
		line            int
		summary, detail string
	}{
		{"a: 1\nb: c: d\n", 2, "", ""},
		{"a: 1\nb: [c,\n", 2, "", ""},
		{"a:\n  b: 1\n  c: {{ d }} = 1\n  e: 1\n", 3, "", "quotes"},
		{"a: 1\nb:\n\tc: 1\n", 3, "", "spaces"},
		{"```yaml\na: 1\n```\n", 1, "", "fence"},
		{"a:\u00a01\nb: 2\n", 2, "", "no-break space"},
		{repeated(200, "a%d: %d") + "b: [c] d\n" + repeated(200, "e%d: %d"), 201, "", ""},
		{"a: 1\nb: 'c\n" + repeated(200, "e%d: %d"), 2, "", ""},
		{"a: 1\nb: *c\n", 2, "unknown anchor", ""},
		{"a: 1\nb: \x1b\n", 2, "control", ""},
		{"id: 1\nname:\u00a0a\nsql: select 1\n", 2, "", "no-break space"},
		{"agent:\n\ttarget: x\n", 2, "", "with a tab"},
		{"```yaml\nagent: {}\n```\n", 1, "", "code fence"},
		{"agent:\n  target:\u00a0x\n  home: y", 3, "", "no-break space"},
		{"a: 1\n---\nb: c: d\n", 3, "", ""},
		{"a: &a {b: 1}\nc:\n  <<: a\n", 3, `"<<" merges`, "*name"},
	} {
		problem := refusal(t, test.text)
		assert.Equal(t, schema.CodeSyntax, problem.Code, test.text)
		assert.Equal(t, test.line, problem.Line, test.text)
		assert.Contains(t, problem.Summary, "broken YAML: "+test.summary, test.text)
		assert.Contains(t, problem.Detail, test.detail, test.text)
	}
}

func TestAnAliasIsNeverQuoted(t *testing.T) {
	for _, text := range []string{"password: *secret", "a: &secret [*secret]"} {
		problem := refusal(t, text)
		assert.NotContains(t, problem.Summary+problem.Detail, "secret")
	}
}

func TestInputPastALimitIsRefused(t *testing.T) {
	const large, deep, aliases = "larger than 8 MiB", "nested more than 100 deep", "aliases expand"
	for name, test := range map[string]struct {
		text string
		line int
		want string
	}{
		"size":         {strings.Repeat("# padding\n", 1<<20), 0, large},
		"nesting":      {strings.Repeat("[", 200) + strings.Repeat("]", 200), 1, deep},
		"deep nesting": {strings.Repeat("[", 100_000), 1, deep},
		"alias depth":  {"a0: &a0 x\n" + repeated(200, "a%[1]d: &a%[1]d [*a%[2]d]"), 101, deep},
		"laughs":       {"a0: &a0 x\n" + repeated(40, "a%[1]d: &a%[1]d [*a%[2]d, *a%[2]d]"), 18, aliases},
		"merges":       {"a0: &a0 {x: y}\n" + repeated(40, "a%[1]d: &a%[1]d {<<: [*a%[2]d, *a%[2]d]}"), 17, aliases},
		"long alias":   {"a: &a " + strings.Repeat("x", 1<<20) + "\n" + repeated(40, "b%d_%d: *a"), 33, aliases},
		"endless":      {"a: &a [*a]", 1, aliases},
	} {
		t.Run(name, func(t *testing.T) {
			problem := refusal(t, test.text)
			assert.Equal(t, schema.CodeLimit, problem.Code)
			assert.Equal(t, test.line, problem.Line)
			assert.Contains(t, problem.Summary, test.want)
		})
	}
}

func TestEmptyDocumentsAreLeftOut(t *testing.T) {
	roots, err := yamltree.Parse(source.File{Text: "---\n# nothing\n---\na\n---\n~\n---\nb\n---\n"})
	require.NoError(t, err)
	require.Len(t, roots, 2)
	assert.Equal(t, []int{4, 8}, []int{roots[0].Line, roots[1].Line})
}

func TestFieldsFollowAliasesAndMerges(t *testing.T) {
	const anchors = "- &a {x: a, y: a}\n- &b {<<: *a, y: b, z: b}\n- &k key\n- "
	for text, want := range map[string]string{
		"*k":                 "",
		"*a":                 "x=a, y=a",
		"{*k : *k}":          "key=key",
		"{<<: *a, x: own}":   "x=own, y=a merged",
		"{<<: [*a, *b]}":     "x=a merged, y=a merged, z=b merged",
		"{<<: [*b, *a]}":     "y=b merged, z=b merged, x=a merged",
		`{"<<": text}`:       "<<=text",
		"{[a]: 1, [b]: 2}":   "=1, =2",
		"{x: 1,\n x: 2}":     "x=1, x=2 repeats line 4",
		"{<<: {x: 1, x: 2}}": "x=1 merged, x=2 merged repeats line 4",
	} {
		roots, err := yamltree.Parse(source.File{Text: anchors + text})
		require.NoError(t, err, text)
		var got []string
		for field := range yamltree.Fields(yamltree.Items(roots[0])[3]) {
			said := field.Name() + "=" + yamltree.Resolve(field.Value).Value
			if field.Merged {
				said += " merged"
			}
			if field.Repeats != nil {
				said += fmt.Sprint(" repeats line ", field.Repeats.Line)
			}
			got = append(got, said)
		}
		assert.Equal(t, want, strings.Join(got, ", "), text)
	}
}
