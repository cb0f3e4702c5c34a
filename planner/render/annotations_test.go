package render_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/datus/datus/planner/render"
	"github.com/datus/datus/schema"
)

func TestAnnotationsAreEscapedAndPlacedInTheRepository(t *testing.T) {
	diagnostics := schema.Diagnostics{
		schema.Warningf(schema.CodeBase, schema.Position{}, "nowhere"),
		schema.Errorf(schema.CodeSyntax, schema.Position{File: "../a,b:c%.sql", Line: 3, Column: 2}, "100%%").WithDetail("One.\n::add-mask::two"),
	}
	assert.Equal(t, "::error file=data/a%2Cb%3Ac%25.sql,line=3,col=2,title=datus%3A syntax::100%25%0AOne.%0A::add-mask::two\n"+
		"::warning title=datus%3A base::nowhere\n", render.Annotations(diagnostics, "data/project"))
}

func TestInertSpellsOutWorkflowCommands(t *testing.T) {
	for text, want := range map[string]string{
		"a\n  ::error::b\n":    "a\n  \\u003a:error::b\n",
		"  \u00a0::error::b":   "  \u00a0\\u003a:error::b",
		"+ x ###[error]b":      `+ x ###\u005berror]b`,
		"  3 | SELECT a::text": "  3 | SELECT a::text",
	} {
		assert.Equal(t, want, render.Inert(text))
	}
	var decoded string
	require.NoError(t, json.Unmarshal([]byte(render.Inert(`"##[error]"`)), &decoded))
	assert.Equal(t, "##[error]", decoded)
}
