package catalog

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/datus/datus/compiler/importer/metrics"
	"github.com/datus/datus/compiler/importer/refsql"
	"github.com/datus/datus/compiler/source"
	"github.com/datus/datus/schema"
)

// Sources says how a project's sources are reached.
type Sources struct {
	Tree  source.Tree
	Cache *Cache
	// Getenv looks up the URLs of live databases.
	Getenv func(string) string
	// Offline reads snapshots in place of live databases.
	Offline bool
	// NoDatabase leaves every database unread, as if it had no tables.
	NoDatabase bool
	Progress   schema.Progress
}

// Reader reads the catalogs of one project, each section at most once. It is
// safe for concurrent use.
type Reader struct {
	Sources
	sections memo[sectionKey, *Section]
}

// Section reads one component of a namespace. It is empty if namespace is nil
// or declares no such source.
func (r *Reader) Section(ctx context.Context, namespace *schema.Namespace, component schema.Component) *Section {
	if namespace == nil || !namespace.Declares(component) || component == schema.Metadata && r.NoDatabase {
		return NewSection(component, nil)
	}
	key := sectionKey{namespace.Name, component}
	return r.sections.get(key, func() *Section {
		done := r.Progress.Start(fmt.Sprintf("%s: reading %s", namespace.Name, component))
		defer done()
		var parts []*part
		switch component {
		case schema.Metadata:
			parts = r.readDatabase(ctx, namespace)
		case schema.Metrics:
			parts = r.readFiles(ctx, namespace.Metrics, partKey{importer: string(component)}, metrics.Extensions(), parseMetrics)
		default:
			key := partKey{importer: string(component), dialect: r.Dialect(ctx, namespace)}
			parts = r.readFiles(ctx, namespace.ReferenceSQL, key, refsql.Extensions(), func(file source.File) *part {
				return parseQueries(file, key.dialect)
			})
		}
		return r.Cache.section(key, parts, func() *Section { return assemble(component, parts) })
	})
}

// DialectFromDatabase reports whether the namespace's dialect is known only
// once its tables are read: dbt's manifest names the warehouse.
func DialectFromDatabase(namespace *schema.Namespace) bool {
	return namespace != nil && namespace.Dialect == "" && namespace.Database != nil
}

// Dialect is the dialect of a namespace's SQL.
func (r *Reader) Dialect(ctx context.Context, namespace *schema.Namespace) schema.Dialect {
	switch {
	case namespace == nil:
		return ""
	case DialectFromDatabase(namespace):
		return r.Section(ctx, namespace, schema.Metadata).Dialect
	default:
		return namespace.Dialect
	}
}

func parseMetrics(file source.File) *part {
	document, diagnostics := metrics.Parse(file)
	// Not yet an error, as it is for queries: dbt's own tools leave empty files behind.
	if file.Text == "" && len(diagnostics) == 0 {
		return &part{document: document, emptyFile: file.Name, diagnostics: schema.Diagnostics{emptyFile(file.Name, schema.Warning)}}
	}
	return &part{document: document, diagnostics: diagnostics}
}

func parseQueries(file source.File, dialect schema.Dialect) *part {
	if file.Text == "" {
		return failed(emptyFile(file.Name, schema.Error))
	}
	result, diagnostics := refsql.Parse(file, dialect)
	return &part{records: result.Records, skipped: Skip{file.Name, result.Skipped}, diagnostics: diagnostics}
}

func emptyFile(name string, severity schema.Severity) schema.Diagnostic {
	return schema.Diagnostic{
		Severity: severity, Code: schema.CodeSource, Position: schema.Position{File: name}, Summary: "the file is empty",
		Detail: "If it was cut short, restore it. If it is meant to hold nothing, delete it.",
	}
}

func failed(err error) *part { return &part{diagnostics: schema.Diagnose(err)} }

// readFiles parses each file that the sources name. A file that two of them
// name belongs to the first.
func (r *Reader) readFiles(
	ctx context.Context, sources []schema.Declared, key partKey, extensions []string, parse func(source.File) *part,
) []*part {
	var failures []*part
	var entries []source.Entry
	seen := map[string]bool{}
	for _, declared := range sources {
		found, err := source.Find(r.Tree, declared, func(name string) bool { return slices.Contains(extensions, source.Extension(name)) })
		if err != nil {
			failures = append(failures, failed(err))
		}
		for _, entry := range found {
			if !seen[entry.Name] {
				seen[entry.Name] = true
				entries = append(entries, entry)
			}
		}
	}
	return append(failures, readEach(ctx, entries, func(entry source.Entry) *part {
		key := key
		key.name, key.depth = entry.Name, len(entry.Folders)
		return r.readText(key, entry, parse)
	})...)
}

func (r *Reader) readText(key partKey, entry source.Entry, parse func(source.File) *part) *part {
	return r.Cache.part(key, []fs.FileInfo{entry.Info}, func() *part {
		file, err := source.Read(r.Tree, entry)
		if err != nil {
			return failed(err)
		}
		return parse(file)
	})
}

// readEach reads files on every core.
func readEach(ctx context.Context, entries []source.Entry, read func(source.Entry) *part) []*part {
	parts := make([]*part, len(entries))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, entry := range entries {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			parts[i] = read(entry)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return []*part{failed(err)}
	}
	return parts
}

// assemble joins the parts of a component into its section.
func assemble(component schema.Component, parts []*part) *Section {
	var whole part
	var documents []*metrics.Document
	var skipped []Skip
	for _, part := range parts {
		whole.records = append(whole.records, part.records...)
		whole.diagnostics = append(whole.diagnostics, part.diagnostics...)
		whole.dialect, whole.emptyFile = part.dialect, cmp.Or(whole.emptyFile, part.emptyFile)
		documents = append(documents, part.document)
		if part.skipped.Statements > 0 {
			skipped = append(skipped, part.skipped)
		}
	}
	// Linking the rest of a broken set would report all that the broken file defines as missing.
	if component == schema.Metrics && !whole.diagnostics.HasErrors() {
		records, diagnostics := metrics.Link(documents)
		whole.records, whole.diagnostics = records, append(whole.diagnostics, diagnostics...)
	}
	section := NewSection(component, whole.records)
	section.Diagnostics = append(section.Diagnostics, whole.diagnostics...)
	section.Skipped, section.Dialect, section.emptyFile = skipped, whole.dialect, whole.emptyFile
	return section
}
