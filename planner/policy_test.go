package planner_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/datus/datus/planner"
	"github.com/datus/datus/schema"
)

func TestDiffPoliciesJudgesWhatAPolicyLetsThrough(t *testing.T) {
	policy := func(namespace, tables string, allow ...string) []*schema.Policy {
		made := &schema.Policy{Name: "p", Namespace: namespace, Allow: allow}
		for text := range strings.FieldsSeq(tables) {
			made.Tables = append(made.Tables, schema.Declared{Text: text})
		}
		return []*schema.Policy{made}
	}
	for name, test := range map[string]struct {
		before, after []*schema.Policy
		want          planner.PolicyAction
	}{
		"reordered":           {policy("", "a b", "x", "y"), policy("", "B a", "y", "x"), ""},
		"added":               {nil, policy("", "a"), planner.AddPolicy},
		"removed":             {policy("", "a"), nil, planner.RemovePolicy},
		"narrower pattern":    {policy("", "hr.*"), policy("", "hr.salaries"), planner.LoosenPolicy},
		"wider pattern":       {policy("", "hr.salaries"), policy("", "hr.*"), planner.TightenPolicy},
		"new exclusion":       {policy("", "hr.*"), policy("", "hr.* !hr.teams"), planner.LoosenPolicy},
		"narrower exclusion":  {policy("", "hr.* !t*"), policy("", "hr.* !teams"), planner.TightenPolicy},
		"one more allowed":    {policy("", "a", "x"), policy("", "a b", "x", "y"), planner.LoosenPolicy},
		"one namespace only":  {policy("", "a"), policy("n", "a"), planner.LoosenPolicy},
		"every namespace now": {policy("n", "a"), policy("", "a"), planner.TightenPolicy},
	} {
		var got planner.PolicyAction
		for _, change := range planner.DiffPolicies(test.before, test.after) {
			got = change.Action
		}
		assert.Equal(t, test.want, got, name)
	}
}
