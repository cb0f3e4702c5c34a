package metadata

import (
	"context"

	"github.com/datus/datus/schema"
)

func (f *sqliteFile) list(ctx context.Context, into *assembly) error {
	var name, kind string
	var column schema.Column
	var key int
	var current *relation
	err := f.each(ctx, `SELECT s.name, s.type, c.name, c.type, c."notnull", coalesce(c.dflt_value, ''), c.pk
		FROM sqlite_schema s, pragma_table_xinfo(s.name) c WHERE s.type IN ('table', 'view') AND s.name NOT GLOB 'sqlite_*'`,
		[]any{&name, &kind, &column.Name, &column.Type, &column.NotNull, &column.Default, &key}, func() {
			if current == nil || current.path.Name() != name {
				current = into.add(schema.Path{f.stem(), name}, schema.TableType(kind))
				current.origin = f.position()
			}
			current.Columns = append(current.Columns, column)
			if key > 0 {
				current.PrimaryKey = append(current.PrimaryKey, column.Name)
			}
		})
	if err == nil && current == nil {
		return f.withoutTables()
	}
	return err
}
