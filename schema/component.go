package schema

import (
	"fmt"
	"slices"
	"strings"
)

// Component is what one importer brings.
type Component string

// The components.
const (
	Metadata     Component = "metadata"
	Metrics      Component = "metrics"
	ReferenceSQL Component = "reference_sql"
)

// Components lists all components, in the order in which they are shown.
func Components() []Component { return []Component{Metadata, Metrics, ReferenceSQL} }

// Kind is the kind of record that the component's patterns pick.
func (c Component) Kind() Kind {
	switch c {
	case Metadata:
		return KindTable
	case Metrics:
		return KindMetric
	default:
		return KindReferenceSQL
	}
}

// Field is the name of the list of patterns that picks from the component.
func (c Component) Field() string {
	switch c {
	case Metadata:
		return "tables"
	case Metrics:
		return "metrics"
	default:
		return "sqls"
	}
}

// ParseComponents reads a comma-separated list in any letter case. The result
// is in the order of Components.
func ParseComponents(list string) ([]Component, error) {
	var named []Component
	for name := range strings.SplitSeq(list, ",") {
		component := Component(strings.ToLower(strings.TrimSpace(name)))
		if !slices.Contains(Components(), component) {
			return nil, fmt.Errorf("unsupported component %q; the supported components are %s, %s, %s",
				strings.TrimSpace(name), Metadata, Metrics, ReferenceSQL)
		}
		named = append(named, component)
	}
	return slices.DeleteFunc(Components(), func(c Component) bool { return !slices.Contains(named, c) }), nil
}
