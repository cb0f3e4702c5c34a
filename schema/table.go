package schema

import (
	"slices"
	"strings"
)

// TableType tells tables from views.
type TableType string

// The types of table.
const (
	BaseTable        TableType = "table"
	View             TableType = "view"
	MaterializedView TableType = "materialized view"
)

// Table is the structure of a table or view.
type Table struct {
	Type        TableType    `json:"type"`
	Comment     string       `json:"comment,omitempty"`
	Columns     []Column     `json:"columns"`
	PrimaryKey  []string     `json:"primary_key,omitempty"`
	Unique      [][]string   `json:"unique,omitempty"`
	ForeignKeys []ForeignKey `json:"foreign_keys,omitempty"`
	// Query is a view's SELECT.
	Query string `json:"query,omitempty"`
	// Opaque marks a table whose rows may come from tables that its record does
	// not list: a view whose SQL is withheld or calls a table function, a virtual
	// or a foreign table. It is never sampled.
	Opaque bool `json:"opaque,omitempty"`
	// Unsampled marks a table that gets no sample rows in a KB whose other tables do.
	Unsampled bool `json:"unsampled,omitempty"`
	// Aliases are other names by which metrics and queries refer to the table: a dbt
	// model's name, a dbt source's "source.table", its partitions. No KB stores them.
	Aliases []Path `json:"-"`
}

// Column is one column of a table.
type Column struct {
	Name    string `json:"name"`
	Type    string `json:"type,omitempty"`
	NotNull bool   `json:"not_null,omitempty"`
	// Default and Generated are SQL expressions.
	Default   string `json:"default,omitempty"`
	Generated string `json:"generated,omitempty"`
	Comment   string `json:"comment,omitempty"`
}

// Parent gives the column of which one is a field, or "". BigQuery lists the fields
// of a STRUCT beside it, as "address.city".
func (t *Table) Parent(column string) string {
	dot := strings.LastIndexByte(column, '.')
	if dot < 0 || !slices.ContainsFunc(t.Columns, func(other Column) bool { return other.Name == column[:dot] }) {
		return ""
	}
	return column[:dot]
}

// ColumnsMatching lists the columns that a segment fits, a field also by its own name.
func (t *Table) ColumnsMatching(segment Segment) []string {
	var names []string
	for i := range t.Columns {
		name := t.Columns[i].Name
		if dot := strings.LastIndexByte(name, '.'); segment.Matches(name) || dot >= 0 && segment.Matches(name[dot+1:]) && t.Parent(name) != "" {
			names = append(names, name)
		}
	}
	return names
}

// ForeignKey ties columns to those of another table.
type ForeignKey struct {
	Columns    []string `json:"columns"`
	Table      Path     `json:"table"`
	References []string `json:"references,omitempty"`
}

// NewTableRecord makes the record of a table or view, which reads the given tables.
func NewTableRecord(path Path, table *Table, reads []Path, origin Position) *Record {
	title, _, _ := strings.Cut(table.Comment, "\n")
	return &Record{
		Kind: KindTable, Path: path, Title: title, Body: table.definition(path, notation{}),
		Attributes: Attributes{Reads: reads, Table: table}, Origin: origin,
	}
}

// DDL writes the table as a CREATE statement. Every name is quoted, which keeps
// its case and lets it be a keyword. Snowflake and unknown dialects are the
// exception: dbt may give their names in another case than the database has.
func (t *Table) DDL(path Path, dialect Dialect) string {
	style := notation{separator: ","}
	switch dialect {
	case DialectMySQL, DialectBigQuery, DialectHive:
		style.quote = "`"
	case DialectSQLite, DialectDuckDB, DialectPostgres, DialectTrino, DialectTSQL:
		style.quote = `"`
	case DialectSnowflake:
	}
	return t.definition(path, style)
}

// notation is how a definition is punctuated. With no quote, names are written as in a path.
type notation struct{ separator, quote string }

func (n notation) name(name string) string {
	if n.quote == "" {
		return QuoteSegment(name)
	}
	return n.quote + strings.ReplaceAll(name, n.quote, n.quote+n.quote) + n.quote
}

func (n notation) join(names []string, separator string) string {
	if n.quote == "" {
		return joinQuoted(names, separator)
	}
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = n.name(name)
	}
	return strings.Join(quoted, separator)
}

// definition writes a column to a line. A record's body has no separator, so
// that adding a last column changes one line.
func (t *Table) definition(path Path, style notation) string {
	const typicalLine = 36
	var text strings.Builder
	text.Grow(typicalLine * (len(t.Columns) + 4))
	if t.Comment != "" {
		writeComment(&text, "", t.Comment)
		text.WriteByte('\n')
	}
	write(&text, "CREATE ", strings.ToUpper(string(t.Type)), " ", style.join(path, "."), " (\n")
	keys := t.keyLines(style)
	for i := range t.Columns {
		column := &t.Columns[i]
		column.write(&text, style)
		if i < len(t.Columns)+len(keys)-1 {
			text.WriteString(style.separator)
		}
		if column.Comment != "" {
			text.WriteByte(' ')
			writeComment(&text, "    ", column.Comment)
		}
		text.WriteByte('\n')
	}
	if len(keys) > 0 {
		write(&text, strings.Join(keys, style.separator+"\n"), "\n")
	}
	text.WriteByte(')')
	if t.Query != "" {
		write(&text, " AS\n", t.Query)
	}
	if t.Opaque {
		text.WriteString("\n-- Not all of its sources are known.")
	}
	if t.Unsampled {
		text.WriteString("\n-- It has no sample rows.")
	}
	return text.String()
}

func (c *Column) write(text *strings.Builder, style notation) {
	write(text, "  ", style.name(c.Name))
	if c.Type != "" {
		write(text, " ", c.Type)
	}
	if c.NotNull {
		text.WriteString(" NOT NULL")
	}
	if c.Default != "" {
		write(text, " DEFAULT ", c.Default)
	}
	if c.Generated != "" {
		write(text, " GENERATED ALWAYS AS (", c.Generated, ")")
	}
}

func (t *Table) keyLines(style notation) []string {
	var lines []string
	if len(t.PrimaryKey) > 0 {
		lines = append(lines, "  PRIMARY KEY"+style.columnList(t.PrimaryKey))
	}
	for _, columns := range t.Unique {
		lines = append(lines, "  UNIQUE"+style.columnList(columns))
	}
	for _, key := range t.ForeignKeys {
		lines = append(lines, "  FOREIGN KEY"+style.columnList(key.Columns)+
			" REFERENCES "+style.join(key.Table, ".")+style.columnList(key.References))
	}
	return lines
}

func (n notation) columnList(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return " (" + n.join(names, ", ") + ")"
}

func writeComment(text *strings.Builder, indent, comment string) {
	write(text, "-- ", strings.ReplaceAll(comment, "\n", "\n"+indent+"-- "))
}

func write(text *strings.Builder, pieces ...string) {
	for _, piece := range pieces {
		text.WriteString(piece)
	}
}

// Sample is a few rows of a table, as text. A nil value is NULL.
type Sample struct {
	Columns []string    `json:"columns"`
	Rows    [][]*string `json:"rows"`
}
