package kb

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/datus/datus/schema"
)

// layout is format 1. The seal's table must be the first.
const layout = `
CREATE TABLE seal (value TEXT NOT NULL);
CREATE TABLE subagent (name TEXT NOT NULL, config TEXT NOT NULL, prompt TEXT NOT NULL);
CREATE TABLE records (
  id INTEGER PRIMARY KEY,
  kind TEXT NOT NULL,
  path TEXT NOT NULL,
  title TEXT NOT NULL,
  body TEXT NOT NULL,
  attributes TEXT NOT NULL,
  UNIQUE (kind, path)
);
CREATE TABLE samples (path TEXT PRIMARY KEY, sample TEXT NOT NULL);
CREATE VIRTUAL TABLE search USING fts5(name, title, body, content='', tokenize='porter unicode61');
`

// Samples holds sample rows by the path of their table.
type Samples map[string]schema.Sample

// Encoder turns KBs into files. It prepares a record once, however many KBs hold
// it. The zero value is ready, and it is safe for concurrent use.
type Encoder struct {
	rows sync.Map // *schema.Record to func() (row, error)
}

// row is what is stored of a record besides its own texts.
type row struct {
	attributes string
	terms      document
}

func (e *Encoder) row(record *schema.Record) (row, error) {
	prepare, _ := e.rows.LoadOrStore(record, sync.OnceValues(func() (row, error) {
		attributes, err := json.Marshal(record.Attributes)
		return row{string(attributes), documentOf(record)}, err
	}))
	return prepare.(func() (row, error))()
}

// Encode gives the sealed file of a KB. The same content gives the same bytes.
func (e *Encoder) Encode(ctx context.Context, kb *schema.KB, samples Samples) (file []byte, err error) {
	// One KB takes moments, and the driver would start a goroutine for each statement that can be cancelled.
	ctx = context.WithoutCancel(ctx)
	db, err := openMemory(ctx)
	if err != nil {
		return nil, err
	}
	defer db.Close()

	config, err := json.Marshal(kb.Config)
	if err != nil {
		return nil, err
	}
	digest := kb.Digest()
	setup := fmt.Sprintf("PRAGMA page_size = %d; PRAGMA journal_mode = OFF; BEGIN; PRAGMA user_version = %d;", pageSize, Format)
	if _, err := db.ExecContext(ctx, setup+layout+"INSERT INTO seal VALUES (?1); INSERT INTO subagent VALUES (?2, ?3, ?4);",
		unsealed(digest), kb.Name, string(config), kb.Prompt); err != nil {
		return nil, err
	}
	if err := e.insertRecords(ctx, db, kb.Records); err != nil {
		return nil, err
	}
	if err := insertSamples(ctx, db, kb.Records, samples); err != nil {
		return nil, err
	}
	if _, err := db.ExecContext(ctx, "COMMIT"); err != nil {
		return nil, err
	}
	if err := db.withImage(func(db image) (err error) {
		file, err = db.Serialize()
		return err
	}); err != nil {
		return nil, err
	}
	return file, seal(file, digest)
}

func (e *Encoder) insertRecords(ctx context.Context, db memory, records []*schema.Record) error {
	insert, err := db.PrepareContext(ctx, "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)")
	if err != nil {
		return err
	}
	defer insert.Close()
	index, err := db.PrepareContext(ctx, "INSERT INTO search (rowid, name, title, body) VALUES (?, ?, ?, ?)")
	if err != nil {
		return err
	}
	defer index.Close()

	for i, record := range records {
		row, err := e.row(record)
		if err != nil {
			return err
		}
		if _, err := insert.ExecContext(ctx, i+1, string(record.Kind), record.Key().Path, record.Title, record.Body, row.attributes); err != nil {
			return err
		}
		if _, err := index.ExecContext(ctx, i+1, row.terms.name, row.terms.title, row.terms.body); err != nil {
			return err
		}
	}
	return nil
}

func insertSamples(ctx context.Context, db memory, records []*schema.Record, samples Samples) error {
	for _, record := range records {
		sample, taken := samples[record.Key().Path]
		if !taken || record.Kind != schema.KindTable {
			continue
		}
		text, err := json.Marshal(sample)
		if err != nil {
			return err
		}
		if _, err := db.ExecContext(ctx, "INSERT INTO samples VALUES (?, ?)", record.Key().Path, string(text)); err != nil {
			return err
		}
	}
	return nil
}
