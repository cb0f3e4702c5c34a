package kb

import (
	"strings"

	"github.com/datus/datus/schema"
)

// document is the text of a record, as it goes into each column of the search index.
type document struct {
	name, title, body string
}

func documentOf(record *schema.Record) document {
	return document{strings.Join(record.Path, " "), record.Title, record.Body}
}
