package compiler

import (
	"context"
	"slices"

	"github.com/datus/datus/schema"
)

// Explanation says who holds a record, and what rests on it.
type Explanation struct {
	Namespace string `json:"namespace"`
	schema.Key
	schema.Position
	Holders []Holder `json:"holders"`
	// Excluded lists the subagents that have an exclusion for the record.
	Excluded   []Holder    `json:"excluded"`
	Policies   []string    `json:"policies"`
	Dependents []Dependent `json:"dependents"`
}

// Holder is a subagent, with the pattern that decides whether it holds a record.
type Holder struct {
	Subagent string `json:"subagent"`
	Pattern  string `json:"pattern"`
	schema.Position
}

// Dependent is a view, metric, semantic model or query that reads a record or
// is computed from it, at any depth.
type Dependent struct {
	schema.Key
	schema.Position
	HeldBy []string `json:"held_by"`
}

// Explain explains each entry in the light of a compiled project.
func (c *Compiler) Explain(ctx context.Context, result *Result, entries []Entry) []Explanation {
	explanations := make([]Explanation, len(entries))
	dependents := map[*schema.Namespace]map[*schema.Record][]*schema.Record{}
	for i, entry := range entries {
		if dependents[entry.Namespace] == nil {
			dependents[entry.Namespace] = c.dependents(ctx, entry.Namespace)
		}
		builds := slices.DeleteFunc(slices.Clone(result.Builds), func(b *Build) bool { return b.Subagent.Namespace != entry.Namespace.Name })
		explanations[i] = explain(entry, builds, result.guards, dependents[entry.Namespace][entry.Record])
	}
	return explanations
}

func explain(entry Entry, builds []*Build, guards []*policyGuard, dependents []*schema.Record) Explanation {
	record := entry.Record
	explanation := Explanation{
		Namespace: entry.Namespace.Name, Key: record.Key(), Position: record.Origin,
		Holders: []Holder{}, Excluded: []Holder{}, Policies: []string{}, Dependents: []Dependent{},
	}
	for _, build := range builds {
		selected := build.selections[record.Kind.Component()]
		if r := selected.picked[record]; r != nil {
			explanation.Holders = append(explanation.Holders, Holder{build.Subagent.Name, r.Text, r.At})
		} else if r := selected.excluded[record]; r != nil {
			explanation.Excluded = append(explanation.Excluded, Holder{build.Subagent.Name, r.Text, r.At})
		}
	}
	for _, guard := range guards {
		if guard.namespace == entry.Namespace.Name && guard.protects(record) {
			explanation.Policies = append(explanation.Policies, guard.policy.Name)
		}
	}
	for _, dependent := range dependents {
		heldBy := []string{}
		for _, build := range builds {
			if build.holds(dependent) {
				heldBy = append(heldBy, build.Subagent.Name)
			}
		}
		explanation.Dependents = append(explanation.Dependents, Dependent{dependent.Key(), dependent.Origin, heldBy})
	}
	return explanation
}

// dependents gives, for each record of a namespace, those that rest on it.
func (c *Compiler) dependents(ctx context.Context, namespace *schema.Namespace) map[*schema.Record][]*schema.Record {
	dependents := map[*schema.Record][]*schema.Record{}
	tables := c.field(ctx, namespace, schema.Metadata)
	for _, f := range c.fields(ctx, []*schema.Namespace{namespace}) {
		for _, record := range f.Records {
			for _, table := range tables.Lineage(record).Tables {
				dependents[table] = append(dependents[table], record)
			}
			for _, key := range record.Uses {
				used := f.Find(key)
				dependents[used] = append(dependents[used], record)
			}
		}
	}
	return dependents
}
