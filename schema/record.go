package schema

import (
	"cmp"
	"slices"
)

// Kind is a kind of record.
type Kind string

// The kinds of record.
const (
	KindTable         Kind = "table"
	KindMetric        Kind = "metric"
	KindSemanticModel Kind = "semantic_model"
	KindReferenceSQL  Kind = "reference_sql"
)

// Kinds lists all kinds, in the order in which records are sorted.
func Kinds() []Kind { return []Kind{KindTable, KindMetric, KindSemanticModel, KindReferenceSQL} }

// Component is the component that brings records of this kind.
func (k Kind) Component() Component {
	switch k {
	case KindTable:
		return Metadata
	case KindReferenceSQL:
		return ReferenceSQL
	default:
		return Metrics
	}
}

// Alignment is how patterns are laid against the paths of this kind.
func (k Kind) Alignment() Alignment {
	if k == KindTable {
		return AlignRight
	}
	return AlignLeft
}

// Key identifies a record within a catalog or a KB.
type Key struct {
	Kind Kind   `json:"kind"`
	Path string `json:"path"`
}

// Compare orders keys by kind, then path.
func (k Key) Compare(other Key) int {
	if k.Kind == other.Kind {
		return cmp.Compare(k.Path, other.Path)
	}
	return slices.Index(Kinds(), k.Kind) - slices.Index(Kinds(), other.Kind)
}

// Record is one piece of knowledge. Once an importer has returned it, it is
// shared by every KB that holds it and never changed.
type Record struct {
	Kind Kind `json:"kind"`
	Path Path `json:"path"`
	// Title is a line that says what the record is: a table's comment, a
	// metric's label or description, the question that a query answers.
	Title string `json:"title,omitempty"`
	// Body is the text that a model is given and a plan compares. It is
	// independent of the layout, order and line ends of the source files.
	Body string `json:"body"`
	Attributes
	// Code is the SQL within a metric, semantic model or query, without the prose
	// around it: a query's statement, or expressions one to a line. It is for
	// checks, and is not stored.
	Code string `json:"-"`
	// Namesake is the path that a query would have, had another with its title not
	// come first. Which does depends on their order, so what keeps one out keeps
	// both out. It is not stored.
	Namesake Path `json:"-"`
	// Origin is where the record is written. It is not stored.
	Origin Position `json:"-"`

	identity identity
}

// Attributes is the structured side of a record.
type Attributes struct {
	// Reads lists the tables that the record reads itself, sorted, and named as
	// the source writes them. A metric reads what its semantic models read.
	Reads []Path `json:"reads,omitempty"`
	// Uses lists, sorted, the semantic models and metrics that a metric is
	// computed from, at any depth.
	Uses []Key `json:"uses,omitempty"`
	// Table is set on tables and views.
	Table *Table `json:"table,omitempty"`
}

// SortRecords sorts by key.
func SortRecords(records []*Record) {
	slices.SortStableFunc(records, func(a, b *Record) int { return a.Key().Compare(b.Key()) })
}

// FindRecord returns the record with that key from sorted records, or nil.
func FindRecord(records []*Record, key Key) *Record {
	i, found := slices.BinarySearchFunc(records, key, func(r *Record, key Key) int { return r.Key().Compare(key) })
	if !found {
		return nil
	}
	return records[i]
}
