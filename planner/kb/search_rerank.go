package kb

import (
	"cmp"
	"slices"
	"strings"

	"github.com/datus/datus/schema"
)

// neighbourShare is how much a table gains of the score of the best table that it joins.
const neighbourShare = 0.3

// rerank raises the tables that join a good match, since a question's tables
// mostly join each other, and puts first a record that the text simply names.
func rerank(matches []match, text string) {
	gains := make([]float64, len(matches))
	for i, from := range matches {
		refersTo := referencesOf(from.record)
		for j, to := range matches {
			if i != j && refersTo(to.record) {
				gains[i], gains[j] = max(gains[i], neighbourShare*to.score), max(gains[j], neighbourShare*from.score)
			}
		}
	}
	text = strings.TrimSpace(text)
	for i, match := range matches {
		if strings.EqualFold(text, match.record.Path.Name()) || strings.EqualFold(text, match.record.Key().Path) {
			gains[i] += (1 + neighbourShare) * matches[0].score
		}
	}
	for i, gain := range gains {
		matches[i].score += gain
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(cmp.Compare(b.score, a.score), a.id-b.id) })
}

// referencesOf gives a test for the tables that a record refers to. Warehouses
// seldom declare foreign keys, so customer_id also refers to a customer or
// customers in the same schema.
func referencesOf(from *schema.Record) func(to *schema.Record) bool {
	if from.Table == nil {
		return func(*schema.Record) bool { return false }
	}
	named := map[string]bool{}
	for _, column := range from.Table.Columns {
		if name, isKey := strings.CutSuffix(schema.Fold(column.Name), "id"); isKey {
			name = strings.TrimSuffix(name, "_")
			named[name], named[name+"s"] = true, true
		}
	}
	return func(to *schema.Record) bool {
		declared := func(key schema.ForeignKey) bool { return slices.EqualFunc(key.Table, to.Path, strings.EqualFold) }
		return to.Table != nil && (slices.ContainsFunc(from.Table.ForeignKeys, declared) ||
			named[schema.Fold(to.Path.Name())] && slices.Equal(from.Path[:len(from.Path)-1], to.Path[:len(to.Path)-1]))
	}
}
