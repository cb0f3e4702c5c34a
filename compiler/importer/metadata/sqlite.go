package metadata

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/datus/datus/schema"
)

// sqliteEngine is the SQLite databases of a namespace, each opened when it is first needed.
type sqliteEngine struct {
	files  []File
	opened map[File]*sqliteFile
	// holders lists the files that have a table, by its folded name. It is filled on first use.
	holders map[string][]File
	// compilers holds connections for checking queries, by the files that they see.
	compilers map[string]*link
}

func newSQLite(files []File) *sqliteEngine {
	return &sqliteEngine{files: files, opened: map[File]*sqliteFile{}, compilers: map[string]*link{}}
}

func (e *sqliteEngine) open(ctx context.Context, file File) (*sqliteFile, error) {
	if e.opened[file] == nil {
		opened, err := openSQLiteFile(ctx, file)
		if err != nil {
			return nil, err
		}
		e.opened[file] = opened
	}
	return e.opened[file], nil
}

func (e *sqliteEngine) list(ctx context.Context, into *assembly) error {
	for _, file := range e.files {
		database, err := e.open(ctx, file)
		if err != nil {
			return err
		}
		err = supervise(ctx, database.timeout, func(ctx context.Context) error { return database.list(ctx, into) })
		if abandoned(err) {
			delete(e.opened, file)
		}
		if problem, passed := limitPassed(err, file.position(), "listing the columns"); passed {
			return problem
		}
		if err != nil {
			return unreadableSQLite(file, err)
		}
	}
	return nil
}

func (e *sqliteEngine) sample(ctx context.Context, table *schema.Record, limit int) (schema.Sample, error) {
	i := slices.IndexFunc(e.files, func(file File) bool { return file.stem() == table.Path[0] })
	if i < 0 {
		return schema.Sample{}, fmt.Errorf("no database file is named %s", table.Path[:1])
	}
	database, err := e.open(ctx, e.files[i])
	if err != nil {
		return schema.Sample{}, err
	}
	// An expression has no declared type, so the driver leaves dates as they are stored.
	return sampler{quote: `"`, prefix: func(column, _ string) string {
		return fmt.Sprintf("substr(%s, 1, %d)", column, fetchedLength)
	}}.fetch(ctx, database.link, table.Path[1:], table.Table, limit)
}

func (e *sqliteEngine) close() error {
	err := e.closeCompilers()
	for _, database := range e.opened {
		err = errors.Join(err, database.close())
	}
	clear(e.opened)
	return err
}
