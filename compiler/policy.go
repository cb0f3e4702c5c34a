package compiler

import (
	"context"
	"fmt"
	"slices"

	"github.com/datus/datus/schema"
)

// policyGuard is a policy, resolved in one namespace.
type policyGuard struct {
	policy    *schema.Policy
	namespace string
	protected map[schema.Component]*selection
	// tableRules also guard the names of tables that the catalog does not have.
	tableRules []*rule
	// faults is what is wrong with the policy itself.
	faults []Finding
}

// resolvePolicies makes a guard for each policy in each namespace where it binds
// a subagent, and returns the faults of the policies in play.
func (c *compilation) resolvePolicies(ctx context.Context) []Finding {
	var findings []Finding
	for _, policy := range c.Project.Policies {
		if c.Targets != nil && !slices.ContainsFunc(c.subagents, policy.Binds) {
			continue
		}
		var covered []*schema.Namespace
		guards := map[*schema.Namespace]*policyGuard{}
		for _, namespace := range c.Project.Namespaces {
			inPlay := func(subagent *schema.Subagent) bool { return subagent.Namespace == namespace.Name }
			switch {
			case !policy.Covers(namespace.Name):
			case slices.ContainsFunc(c.subagents, inPlay):
				// These are read already, so they are asked first.
				covered = slices.Insert(covered, len(guards), namespace)
				guards[namespace] = &policyGuard{policy: policy, namespace: namespace.Name, protected: map[schema.Component]*selection{}}
				c.guards = append(c.guards, guards[namespace])
			default:
				covered = append(covered, namespace)
			}
		}
		for _, component := range schema.Components() {
			if !slices.Contains(c.Components, component) &&
				(component != schema.Metadata || !slices.ContainsFunc(c.subagents, policy.Binds)) {
				continue
			}
			rules, faults := c.policyRules(ctx, policy.Patterns(component), covered, component)
			findings = append(findings, faults...)
			for namespace, guard := range guards {
				guard.faults = append(guard.faults, faults...)
				if len(rules) > 0 {
					guard.protect(c.field(ctx, namespace, component), rules)
				}
			}
		}
	}
	return findings
}

// policyRules parses a policy's patterns. One is missing only if it matches
// nothing in any namespace that the policy covers.
func (c *compilation) policyRules(
	ctx context.Context, patterns []schema.Declared, covered []*schema.Namespace, component schema.Component,
) (rules []*rule, faults []Finding) {
	if len(covered) == 0 {
		covered = []*schema.Namespace{nil}
	}
	depth := 0
	for _, namespace := range covered {
		depth = max(depth, field{namespace: namespace, component: component}.depth())
	}
	for _, declared := range patterns {
		r, fault := parseRule(declared, component, depth)
		if fault != nil {
			faults = append(faults, *fault)
			continue
		}
		rules = append(rules, r)
		if slices.ContainsFunc(covered, func(namespace *schema.Namespace) bool {
			f := c.field(ctx, namespace, component)
			return !f.known || len(f.Match(r.Pattern)) > 0 || !f.declared() && r.Pattern.String() == "*" && len(covered) == 1
		}) {
			continue
		}
		first := c.field(ctx, covered[0], component)
		missing := first.missing(r, noun(component.Kind()), first.Nearest)
		if r.HasWildcard() {
			missing.Severity = schema.Warning
		}
		faults = append(faults, missing)
	}
	return rules, faults
}

func (g *policyGuard) protect(f field, rules []*rule) {
	selected := f.newSelection()
	for _, r := range rules {
		if matches := f.Match(r.Pattern); r.Exclude {
			selected.add(r, matches)
		} else {
			selected.add(r, f.WithNamesakes(r.Pattern, matches))
		}
	}
	selected.finish()
	g.protected[f.component] = selected
	if f.component == schema.Metadata {
		g.tableRules = rules
	}
}

func (g *policyGuard) protects(record *schema.Record) bool {
	selected := g.protected[record.Kind.Component()]
	return selected != nil && selected.picked[record] != nil
}

func (g *policyGuard) protectsName(name schema.Path) bool {
	fits := func(exclude bool) bool {
		return slices.ContainsFunc(g.tableRules, func(r *rule) bool { return r.Exclude == exclude && r.Matches(name, schema.AlignRight) })
	}
	return fits(false) && !fits(true)
}

// judge adds a finding for each of the subagent's patterns that brings it
// something protected.
func (g *policyGuard) judge(build *Build) {
	if build.Subagent.Namespace != g.namespace || !g.policy.Binds(build.Subagent) {
		return
	}
	for _, fault := range g.faults {
		// Any component may read a table, so a fault in the table patterns holds back all.
		if fault.Component == schema.Metadata {
			fault.Component = ""
		}
		fault.Pattern = ""
		build.Findings = append(build.Findings, fault)
	}
	type origin struct {
		rule      *rule
		component schema.Component
	}
	var origins []origin
	breaches := map[origin][]string{}
	for selected, record := range build.held {
		if breach := g.breach(build, selected, record); breach != "" {
			build.Forbidden[record.Key()] = true
			from := origin{selected.picked[record], selected.component}
			if breaches[from] == nil {
				origins = append(origins, from)
			}
			breaches[from] = append(breaches[from], breach)
		} else if len(g.tableRules) > 0 && record.Table != nil {
			build.Findings = append(build.Findings, g.blindSpots(build, selected, record)...)
		}
	}
	for _, from := range origins {
		diagnostic := schema.Errorf(schema.CodePolicy, from.rule.At, "policy %s keeps subagent %s from %s",
			g.policy.Name, build.Subagent.Name, schema.Listed(breaches[from]))
		build.Findings = append(build.Findings, Finding{Component: from.component, Diagnostic: diagnostic.WithDetail(
			fmt.Sprintf("Narrow the pattern %q, or add %q to the allow list of the policy at %s.", from.rule.Text, build.Subagent.Name, g.policy.At))})
	}
}

// blindSpots warns of a view in scope that the policy cannot be followed through.
func (g *policyGuard) blindSpots(build *Build, selected *selection, record *schema.Record) []Finding {
	tables := append([]*schema.Record{record}, build.tables.Lineage(record).Tables...)
	blind := slices.IndexFunc(tables, func(table *schema.Record) bool { return table.Table.Opaque && table.Table.Type != schema.BaseTable })
	if blind < 0 {
		return nil
	}
	return []Finding{{Component: schema.Metadata, Diagnostic: schema.Warningf(schema.CodePolicy, selected.picked[record].At,
		"policy %s cannot be checked for %s: not all that %s reads is known", g.policy.Name, describe(record), tables[blind].Path).
		WithDetail("It calls a function, or its SQL is withheld; on MySQL, grant SHOW VIEW. Check it yourself, or exclude it.")}}
}

// breach says how a record breaks the policy, or gives "".
func (g *policyGuard) breach(build *Build, selected *selection, record *schema.Record) string {
	if g.protects(record) {
		return describe(record)
	}
	for _, key := range record.Uses {
		if used := selected.Find(key); g.protects(used) {
			return fmt.Sprintf("%s (computed from %s)", describe(record), describe(used))
		}
	}
	if len(g.tableRules) == 0 {
		return ""
	}
	lineage := build.tables.Lineage(record)
	if i := slices.IndexFunc(lineage.Tables, g.protects); i >= 0 {
		read := lineage.Tables[i].Key().Path
		if view := lineage.Through[lineage.Tables[i]]; view != nil {
			read += " through " + view.Key().Path
		}
		return fmt.Sprintf("%s (reads %s)", describe(record), read)
	}
	if i := slices.IndexFunc(lineage.Unknown, g.protectsName); i >= 0 {
		return fmt.Sprintf("%s (reads %s)", describe(record), lineage.Unknown[i])
	}
	return ""
}
