package cli

import (
	"context"
	"strings"

	"github.com/spf13/pflag"

	"github.com/datus/datus/cmd/datus/internal/pipeline"
	"github.com/datus/datus/compiler"
	"github.com/datus/datus/compiler/catalog"
	"github.com/datus/datus/planner/render"
	"github.com/datus/datus/schema"
)

// lookupOptions is the flags of a command that looks into the catalog.
type lookupOptions struct {
	namespace string
	offline   bool
}

type catalogDocument struct {
	render.Envelope
	Records []render.RecordDocument `json:"records"`
	Skipped []catalog.Skip          `json:"skipped"`
}

func catalogCommand() command {
	return command{
		name:      "catalog",
		arguments: []string{"[PATTERN]"},
		summary:   "List what the sources offer",
		details:   "Each path that it prints is a pattern for that record. --verbose adds the bodies.",
		example:   "datus catalog\ndatus catalog 'order_*' --verbose",
		declare: func(flags *pflag.FlagSet) action {
			var options lookupOptions
			options.declare(flags)
			return options.runCatalog
		},
	}
}

func (o *lookupOptions) declare(flags *pflag.FlagSet) {
	declareNamespace(flags, &o.namespace)
	declareOffline(flags, &o.offline)
	declareJSON(flags)
}

func declareNamespace(flags *pflag.FlagSet, namespace *string) {
	flags.StringVar(namespace, "namespace", "", "only the namespace `NAME`")
}

func (o *lookupOptions) lookUp(ctx context.Context, s *session, pattern string) (*pipeline.Run, compiler.Listing, error) {
	s.workspace.Offline = o.offline
	run, err := s.load(ctx)
	if err != nil {
		return nil, compiler.Listing{}, err
	}
	namespaces, err := run.Namespaces(o.namespace)
	if err != nil {
		return nil, compiler.Listing{}, err
	}
	listing := run.Lookup(ctx, namespaces, pattern)
	if err := ctx.Err(); err != nil {
		return nil, compiler.Listing{}, err
	}
	return run, listing, s.report(listing.Diagnostics)
}

func (o *lookupOptions) runCatalog(ctx context.Context, s *session, args []string) error {
	run, listing, err := o.lookUp(ctx, s, strings.Join(args, ""))
	if err != nil {
		return err
	}
	s.noteSkipped(listing.Skipped)
	if s.json {
		document := catalogDocument{s.envelope(), make([]render.RecordDocument, len(listing.Entries)), append([]catalog.Skip{}, listing.Skipped...)}
		for i, entry := range listing.Entries {
			document.Records[i] = render.NewRecordDocument(entry.Record)
			document.Records[i].Namespace = entry.Namespace.Name
		}
		return printJSON(s, document)
	}
	records := map[*schema.Namespace][]*schema.Record{}
	for _, entry := range listing.Entries {
		records[entry.Namespace] = append(records[entry.Namespace], entry.Record)
	}
	var text strings.Builder
	style := s.style(s.Stdout)
	for _, namespace := range run.Project.Namespaces {
		if len(records[namespace]) > 0 {
			text.WriteString(style.Paint(render.Bold, "namespace "+namespace.Name) + "\n" + render.Records(records[namespace], style) + "\n")
		}
	}
	return s.print(text.String() + render.Count(len(listing.Entries), "record") + ".\n")
}
