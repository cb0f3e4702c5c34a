package compiler

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/datus/datus/compiler/catalog"
	"github.com/datus/datus/schema"
)

// field is one component of one namespace, as patterns see it.
type field struct {
	*catalog.Section
	// namespace is nil in a project that has none.
	namespace *schema.Namespace
	component schema.Component
	// known is false when the sources were not read in full. Then no pattern can
	// be said to be missing.
	known bool
}

func (c *Compiler) field(ctx context.Context, namespace *schema.Namespace, component schema.Component) field {
	f := field{Section: c.Catalog.Section(ctx, namespace, component), namespace: namespace, component: component}
	unread := component == schema.Metadata && c.Catalog.NoDatabase && f.declared()
	f.known = !unread && !f.Diagnostics.HasErrors()
	return f
}

func (f field) declared() bool { return f.namespace != nil && f.namespace.Declares(f.component) }

// depth is the most segments that a pattern for a record may have.
func (f field) depth() int {
	switch {
	case f.component != schema.Metadata:
		return math.MaxInt32
	case f.declared():
		return f.namespace.Database.Type.Depth()
	default:
		return schema.DBT.Depth()
	}
}

// rule is a pattern where it is declared.
type rule struct {
	schema.Declared
	schema.Pattern
}

func (r *rule) String() string { return r.Text + " at " + r.At.String() }

// parseRule reads a pattern of at most depth segments.
func parseRule(declared schema.Declared, component schema.Component, depth int) (*rule, *Finding) {
	pattern, err := schema.ParsePattern(declared.Text)
	if err == nil && len(pattern.Segments) > depth {
		err = fmt.Errorf("it has %d segments, and here there can be at most %d", len(pattern.Segments), depth)
	}
	if err != nil {
		return nil, &Finding{
			Diagnostic: schema.Errorf(schema.CodeInvalid, declared.At, "invalid pattern %q: %v", declared.Text, err).
				WithDetail("`datus catalog` lists every path, each of which is a valid pattern."),
			Component: component, Pattern: declared.Text,
		}
	}
	return &rule{declared, pattern}, nil
}

// missing reports a rule that matches nothing.
func (f field) missing(r *rule, what string, nearest func(schema.Pattern) []string) Finding {
	finding := Finding{
		Diagnostic: schema.Errorf(schema.CodeMissing, r.At, "pattern %q matches no %s", r.Text, what),
		Component:  f.component, Pattern: r.Text,
		nearest: func() []string { return nearest(r.Pattern) },
	}
	switch {
	case f.namespace == nil:
		finding.Detail = "The project declares no namespace to take it from."
	case !f.declared():
		finding.Detail = fmt.Sprintf("Namespace %s declares no source of %s.", f.namespace.Name, f.component)
	default:
		finding.Detail = fmt.Sprintf("`datus catalog --namespace %s` lists what there is.", f.namespace.Name)
	}
	return finding
}

// ambiguous reports a name without a wildcard that fits several tables. Twins
// that differ only in case are one name to an exclusion, which takes them both.
func (f field) ambiguous(r *rule, matches []*schema.Record) *Finding {
	if f.component != schema.Metadata || r.HasWildcard() || len(matches) < 2 {
		return nil
	}
	differs := func(table *schema.Record) bool { return !strings.EqualFold(table.Key().Path, matches[0].Key().Path) }
	if r.Exclude && !slices.ContainsFunc(matches, differs) {
		return nil
	}
	return &Finding{
		Diagnostic: schema.Errorf(schema.CodeAmbiguous, r.At, "pattern %q fits more than one table: %s", r.Text, schema.Listed(paths(matches))).
			WithDetail("Write the one that you mean in full, or use a wildcard to take them all."),
		Component: f.component, Pattern: r.Text,
	}
}
