package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/datus/datus/planner"
	"github.com/datus/datus/schema"
)

// gain is things of one kind that a subagent could not reach before.
type gain struct {
	noun  string
	names []string
}

// accessSection answers a reviewer's first question: who can now see what?
func accessSection(plan *planner.Plan) section {
	access := section{heading: "New access", noun: "subagent"}
	for _, change := range plan.Changes {
		if change.After == nil {
			continue
		}
		before, after := cmp.Or(change.Before, &schema.KB{}).Config, change.After.Config
		var counts []string
		var lists []nameList
		tables, others := recordGains(change)
		tools := []gain{{"tool", without(after.Tools, before.Tools)}, {"MCP server", without(after.MCP, before.MCP)}}
		for _, gained := range slices.Concat(tables, others, tools) {
			if len(gained.names) > 0 {
				count := Count(len(gained.names), gained.noun)
				_, noun, _ := strings.Cut(count, " ")
				counts, lists = append(counts, count), append(lists, nameList{noun + ":", gained.names})
			}
		}
		newTables := slices.ContainsFunc(tables, func(gained gain) bool { return len(gained.names) > 0 })
		if rows := rowsGain(before.SampleRows, after.SampleRows, newTables); rows != "" {
			counts = append(counts, rows)
		}
		if len(counts) == 0 {
			continue
		}
		who := code(change.Name)
		if change.Action == planner.Create {
			who += " (new)"
		}
		access.entries = append(access.entries, bullet(who+" gains "+strings.Join(counts, ", "), lists))
	}
	return access
}

// recordGains keeps apart the gains that sample rows would come with.
func recordGains(change planner.Change) (tables, others []gain) {
	added := map[schema.Kind][]string{}
	var columns, sampled []string
	for _, record := range change.Records {
		switch {
		case record.Action == planner.AddRecord:
			added[record.Kind] = append(added[record.Kind], record.Path)
		case record.Action == planner.ChangeRecord && record.Before.Table != nil && record.After.Table != nil:
			before, after := record.Before.Table, record.After.Table
			for _, column := range without(columnNames(after), columnNames(before)) {
				columns = append(columns, record.Path+"."+schema.QuoteSegment(column))
			}
			if before.Unsampled && !after.Unsampled && change.After.Config.SampleRows > 0 {
				sampled = append(sampled, record.Path)
			}
		}
	}
	tables = []gain{{"table", added[schema.KindTable]}, {"column", columns}, {"newly sampled view", sampled}}
	return tables, []gain{
		{"metric", added[schema.KindMetric]},
		{"semantic model", added[schema.KindSemanticModel]},
		{"query", added[schema.KindReferenceSQL]},
	}
}

func columnNames(table *schema.Table) []string {
	names := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		names[i] = column.Name
	}
	return names
}

// rowsGain words the rows of real data that come into a KB, if any do.
func rowsGain(before, after int, newTables bool) string {
	switch {
	case after > before:
		return fmt.Sprintf("**%s** of each table (was %d)", Count(after, "sample row"), before)
	case after > 0 && newTables:
		return fmt.Sprintf("with **%s** of each table", Count(after, "sample row"))
	default:
		return ""
	}
}
