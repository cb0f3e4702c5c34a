package metadata

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/datus/datus/schema"
)

// relation is a table or view while its parts are being gathered.
type relation struct {
	schema.Table
	path   schema.Path
	reads  []schema.Path
	origin schema.Position
}

// assembly gathers what an engine lists, and turns it into records that do not
// depend on the order or the line ends in which it came.
type assembly struct {
	dialect   schema.Dialect
	depth     int
	origin    schema.Position
	relations []*relation
	warnings  schema.Diagnostics
}

func newAssembly(source Source) *assembly {
	return &assembly{dialect: source.Type.Dialect(), depth: source.Type.Depth(), origin: source.At}
}

func (a *assembly) add(path schema.Path, tableType schema.TableType) *relation {
	added := &relation{path: path, origin: a.origin}
	added.Type = tableType
	a.relations = append(a.relations, added)
	return added
}

func (a *assembly) records() []*schema.Record {
	records := make([]*schema.Record, len(a.relations))
	for i, relation := range a.relations {
		relation.tidyText()
		relation.sortKeys()
		records[i] = schema.NewTableRecord(relation.path, &relation.Table, relation.reads, relation.origin)
	}
	schema.SortRecords(records)
	return records
}

func (r *relation) tidyText() {
	r.Comment = tidy(r.Comment)
	r.Query = strings.TrimRightFunc(tidy(r.Query), func(c rune) bool { return c == ';' || unicode.IsSpace(c) })
	if r.Columns == nil {
		r.Columns = []schema.Column{}
	}
	for i := range r.Columns {
		column := &r.Columns[i]
		for _, text := range [...]*string{&column.Default, &column.Generated, &column.Comment} {
			if *text != "" {
				*text = tidy(*text)
			}
		}
	}
}

// tidy gives text that comes back from JSON as it went in, with "\n" at the end
// of lines and no space around it.
func tidy(text string) string {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	return strings.ToValidUTF8(strings.TrimSpace(text), "\uFFFD")
}

func (r *relation) sortKeys() {
	r.reads = sortedSet(r.reads, slices.Compare)
	r.Unique = slices.DeleteFunc(sortedSet(r.Unique, slices.Compare), func(columns []string) bool {
		return slices.Equal(columns, r.PrimaryKey)
	})
	if len(r.Unique) == 0 {
		r.Unique = nil
	}
	r.ForeignKeys = sortedSet(r.ForeignKeys, func(a, b schema.ForeignKey) int {
		return cmp.Or(slices.Compare(a.Columns, b.Columns), slices.Compare(a.Table, b.Table), slices.Compare(a.References, b.References))
	})
}

func sortedSet[T any](items []T, compare func(a, b T) int) []T {
	slices.SortFunc(items, compare)
	return slices.CompactFunc(items, func(a, b T) bool { return compare(a, b) == 0 })
}
