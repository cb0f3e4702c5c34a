package planner

import (
	"slices"
	"strings"

	"github.com/datus/datus/schema"
)

// PolicyAction is what happens to a policy.
type PolicyAction string

// The actions on a policy. One that is both loosened and tightened is loosened.
const (
	AddPolicy     PolicyAction = "add"
	RemovePolicy  PolicyAction = "remove"
	LoosenPolicy  PolicyAction = "loosen"
	TightenPolicy PolicyAction = "tighten"
)

// PolicyChange is a policy that differs between two commits.
type PolicyChange struct {
	Name   string         `json:"name"`
	Action PolicyAction   `json:"action"`
	Config []ConfigChange `json:"config"`
}

// DiffPolicies compares two sets of policies by what they say, not by what they
// match today: a narrower pattern lets tomorrow's tables through.
func DiffPolicies(before, after []*schema.Policy) []PolicyChange {
	var changes []PolicyChange
	find := func(policies []*schema.Policy, name string) *schema.Policy {
		if i := slices.IndexFunc(policies, func(policy *schema.Policy) bool { return policy.Name == name }); i >= 0 {
			return policies[i]
		}
		return nil
	}
	add := func(name string, action PolicyAction, old, now *schema.Policy) {
		changes = append(changes, PolicyChange{name, action, compareSettings(old.Settings(), now.Settings())})
	}
	for _, old := range before {
		switch now := find(after, old.Name); {
		case now == nil:
			add(old.Name, RemovePolicy, old, &schema.Policy{})
		case looser(now, old):
			add(old.Name, LoosenPolicy, old, now)
		case looser(old, now):
			add(old.Name, TightenPolicy, old, now)
		}
	}
	for _, now := range after {
		if find(before, now.Name) == nil {
			add(now.Name, AddPolicy, &schema.Policy{}, now)
		}
	}
	slices.SortFunc(changes, func(a, b PolicyChange) int { return strings.Compare(a.Name, b.Name) })
	return changes
}

// looser reports whether policy may let through something that other keeps back.
func looser(policy, other *schema.Policy) bool {
	if policy.Namespace != "" && policy.Namespace != other.Namespace ||
		slices.ContainsFunc(policy.Allow, func(name string) bool { return !slices.Contains(other.Allow, name) }) {
		return true
	}
	return slices.ContainsFunc(schema.Components(), func(component schema.Component) bool {
		ours, theirs, align := policy.Patterns(component), other.Patterns(component), component.Kind().Alignment()
		return !covers(patterns(ours, false), patterns(theirs, false), align) || !covers(patterns(theirs, true), patterns(ours, true), align)
	})
}

// patterns gives the exclusions, or the inclusions, that can be parsed.
func patterns(list []schema.Declared, exclude bool) []schema.Pattern {
	var parsed []schema.Pattern
	for _, declared := range list {
		if pattern, err := schema.ParsePattern(declared.Text); err == nil && pattern.Exclude == exclude {
			parsed = append(parsed, pattern)
		}
	}
	return parsed
}

// covers reports whether each of the narrow patterns is covered by one of the wide.
func covers(wide, narrow []schema.Pattern, align schema.Alignment) bool {
	return !slices.ContainsFunc(narrow, func(pattern schema.Pattern) bool {
		return !slices.ContainsFunc(wide, func(other schema.Pattern) bool { return other.Covers(pattern, align) })
	})
}
