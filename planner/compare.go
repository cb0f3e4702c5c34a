package planner

import (
	"cmp"
	"slices"

	"github.com/datus/datus/schema"
)

// compare fills in how After differs from Before. why may be nil.
func (c *Change) compare(why func(schema.Key) string) {
	before, after := cmp.Or(c.Before, &schema.KB{}), cmp.Or(c.After, &schema.KB{})
	if c.After != nil {
		c.Config = compareSettings(before.Config.Settings(), after.Config.Settings())
	}
	if before.Config.Namespace == after.Config.Namespace {
		c.compareRecords(before.Records, after.Records, why)
		return
	}
	// The same path in another namespace is another record.
	var moved func(schema.Key) string
	if why != nil {
		moved = func(schema.Key) string { return "in namespace " + before.Config.Namespace }
	}
	c.Records = make([]RecordChange, 0, len(before.Records)+len(after.Records))
	c.compareRecords(before.Records, nil, moved)
	c.compareRecords(nil, after.Records, why)
	slices.SortStableFunc(c.Records, func(a, b RecordChange) int { return a.Compare(b.Key) })
}

// compareSettings takes two lists of the same fields.
func compareSettings(before, after []schema.Setting) []ConfigChange {
	var changes []ConfigChange
	for i, setting := range after {
		if !slices.Equal(before[i].Value.Lines, setting.Value.Lines) {
			changes = append(changes, ConfigChange{setting.Field, before[i].Value, setting.Value})
		}
	}
	return changes
}

// compareRecords merges two lists that are sorted by key.
func (c *Change) compareRecords(before, after []*schema.Record, why func(schema.Key) string) {
	for len(before) > 0 || len(after) > 0 {
		switch {
		case len(after) == 0 || len(before) > 0 && before[0].Key().Compare(after[0].Key()) < 0:
			c.Records = append(c.Records, RecordChange{Key: before[0].Key(), Action: RemoveRecord, Before: before[0], Why: why})
			before = before[1:]
		case len(before) == 0 || before[0].Key() != after[0].Key():
			c.Records = append(c.Records, RecordChange{Key: after[0].Key(), Action: AddRecord, After: after[0], Why: why})
			after = after[1:]
		case before[0].Digest() != after[0].Digest():
			c.Records = append(c.Records, RecordChange{Key: after[0].Key(), Action: ChangeRecord, Before: before[0], After: after[0]})
			before, after = before[1:], after[1:]
		default:
			c.Unchanged++
			before, after = before[1:], after[1:]
		}
	}
}
