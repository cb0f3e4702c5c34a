// Package schema owns the vocabulary that every other package speaks: the CUE
// schema and the Project it describes, records and their paths, patterns, the
// contents of a knowledge base, and diagnostics. It does no I/O.
package schema

import _ "embed"

//go:embed schema.cue
var definition string

// CUE returns the source of the schema that declarations are checked against.
func CUE() string { return definition }
