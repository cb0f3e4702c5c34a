package kb

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/datus/datus/schema"
)

// Reader is one version of a KB. It holds the file's bytes, so it stays whole
// whatever an apply does meanwhile.
type Reader struct {
	// Checksum identifies the version.
	Checksum string
	db       memory
}

// Open reads a subagent's KB, whoever owns it. A KB that is not as it was built
// is refused: it may hold what is out of scope. Errors are diagnostics.
func (s *Store) Open(ctx context.Context, name string) (*Reader, error) {
	if !schema.ValidName(name) {
		return nil, s.notBuilt(name)
	}
	file, err := os.ReadFile(s.File(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, s.notBuilt(name)
	}
	if err != nil {
		return nil, failure("read the KB of "+name, err)
	}
	entry, err := inspect(bytes.NewReader(file), nil)
	if err == nil && entry.Condition != Intact {
		return nil, unusable(name, entry)
	}
	reader := &Reader{Checksum: entry.Checksum}
	if err == nil {
		reader.db, err = openMemory(ctx)
	}
	if err != nil {
		return nil, failure("read the KB of "+name, err)
	}
	var builtFor string
	if err = reader.db.withImage(func(db image) error { return db.Deserialize(file) }); err == nil {
		err = reader.db.QueryRowContext(ctx, "SELECT name FROM subagent").Scan(&builtFor)
	}
	switch {
	case err != nil:
		err = failure("read the KB of "+name, err)
	case !strings.EqualFold(builtFor, name):
		err = unusable(name, Entry{Condition: Damaged, Reason: "its file is a copy of another subagent's"})
	default:
		return reader, nil
	}
	return nil, errors.Join(err, reader.Close())
}

// DamagedError is the error of opening a KB that an apply would replace.
type DamagedError struct {
	schema.Diagnostic
	Reason string
}

func (e DamagedError) Unwrap() error { return e.Diagnostic }

func unusable(name string, entry Entry) error {
	diagnostic := schema.Errorf(schema.CodeKB, schema.Position{}, "the KB of %s cannot be used: %s", name, entry.Reason)
	if entry.Condition == Foreign {
		return diagnostic.WithDetail(entry.Remedy)
	}
	return DamagedError{diagnostic.WithDetail("`datus apply` builds it again."), entry.Reason}
}

func (s *Store) notBuilt(name string) error {
	names, _ := s.Names() // Without them there is just no suggestion.
	names = slices.DeleteFunc(names, func(other string) bool { return other == name })
	return schema.Errorf(schema.CodeMissing, schema.Position{}, "there is no KB named %q in %s", name, s.Dir).
		WithDetail(schema.DidYouMean(schema.Nearest(name, names)), "`datus apply` builds the KB of each declared subagent.")
}

// Close frees the KB's memory.
func (r *Reader) Close() error { return r.db.Close() }

// KB returns the whole content.
func (r *Reader) KB(ctx context.Context) (*schema.KB, error) {
	kb := &schema.KB{}
	var config []byte
	if err := r.db.QueryRowContext(ctx, "SELECT name, config, prompt FROM subagent").Scan(&kb.Name, &config, &kb.Prompt); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(config, &kb.Config); err != nil {
		return nil, err
	}
	var err error
	kb.Records, err = r.records(ctx, "ORDER BY id")
	return kb, err
}

// records selects records by the end of a query.
func (r *Reader) records(ctx context.Context, clauses string, arguments ...any) ([]*schema.Record, error) {
	var records []*schema.Record
	err := r.each(ctx, "SELECT kind, path, records.title, records.body, attributes FROM records "+clauses, arguments, func(rows *sql.Rows) error {
		record := &schema.Record{}
		var path, attributes sql.RawBytes
		if err := rows.Scan(&record.Kind, &path, &record.Title, &record.Body, &attributes); err != nil {
			return err
		}
		records = append(records, record)
		return errors.Join(record.Path.UnmarshalText(path), json.Unmarshal(attributes, &record.Attributes))
	})
	return records, err
}

// Samples returns the sample rows of each table that has any.
func (r *Reader) Samples(ctx context.Context) (Samples, error) {
	samples := Samples{}
	return samples, r.each(ctx, "SELECT path, sample FROM samples", nil, func(rows *sql.Rows) error {
		var path string
		var text sql.RawBytes
		if err := rows.Scan(&path, &text); err != nil {
			return err
		}
		var sample schema.Sample
		err := json.Unmarshal(text, &sample)
		samples[path] = sample
		return err
	})
}

func (r *Reader) each(ctx context.Context, query string, arguments []any, scan func(*sql.Rows) error) error {
	rows, err := r.db.QueryContext(ctx, query, arguments...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
