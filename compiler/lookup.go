package compiler

import (
	"context"
	"slices"
	"sync"

	"github.com/datus/datus/compiler/catalog"
	"github.com/datus/datus/schema"
)

// Listing is the records of some namespaces that a pattern fits.
type Listing struct {
	Entries     []Entry
	Diagnostics schema.Diagnostics
	Skipped     []catalog.Skip
}

// Entry is a record in its namespace.
type Entry struct {
	Namespace *schema.Namespace
	Record    *schema.Record
}

// Lookup lists the records of every kind that a pattern fits, or all of them if
// it is empty. It needs no subagent. A pattern that fits nothing is an error.
func (c *Compiler) Lookup(ctx context.Context, namespaces []*schema.Namespace, text string) Listing {
	var listing Listing
	var pattern schema.Pattern
	if text != "" {
		r, fault := parseRule(schema.Declared{Text: text}, "", len(text))
		if fault != nil {
			return Listing{Diagnostics: schema.Diagnostics{fault.Diagnostic}}
		}
		pattern = r.Pattern
	}
	fields := c.fields(ctx, namespaces)
	for _, f := range fields {
		listing.Diagnostics = append(listing.Diagnostics, f.Diagnostics...)
		listing.Skipped = append(listing.Skipped, f.Skipped...)
		for _, record := range f.Records {
			if pattern.Matches(record.Path, record.Kind.Alignment()) != pattern.Exclude {
				listing.Entries = append(listing.Entries, Entry{f.namespace, record})
			}
		}
	}
	if len(listing.Entries) == 0 && text != "" && text != "*" && !listing.Diagnostics.HasErrors() {
		var nearest []string
		for _, f := range fields {
			nearest = append(nearest, f.Nearest(pattern)...)
		}
		slices.Sort(nearest)
		listing.Diagnostics = append(listing.Diagnostics, schema.Errorf(schema.CodeMissing, schema.Position{}, "pattern %q matches no record", text).
			WithDetail(schema.DidYouMean(slices.Compact(nearest)), "`datus catalog` lists what there is."))
	}
	return listing
}

// fields reads every component of the namespaces, side by side.
func (c *Compiler) fields(ctx context.Context, namespaces []*schema.Namespace) []field {
	components := schema.Components()
	fields := make([]field, len(namespaces)*len(components))
	var group sync.WaitGroup
	for i := range fields {
		group.Go(func() { fields[i] = c.field(ctx, namespaces[i/len(components)], components[i%len(components)]) })
	}
	group.Wait()
	return fields
}
