package metadata

import (
	"context"
	"errors"
	"sync"

	"github.com/datus/datus/compiler/sqlscan"
	"github.com/datus/datus/schema"
)

// ErrNoConnection is what Connect gives for dbt, whose artifacts describe a
// warehouse but do not reach it.
var ErrNoConnection = errors.New("dbt artifacts give no connection to the warehouse")

// BrokenSQLError is a database's refusal to compile a query.
type BrokenSQLError struct {
	// Message is the database's own.
	Message string
}

func (e *BrokenSQLError) Error() string { return e.Message }

// Session is a read-only connection to all of a source. It may be shared by
// goroutines, which take turns.
type Session struct {
	dialect schema.Dialect

	turn     sync.Mutex
	database engine
}

// Connect opens a session. Files are opened when they are first needed.
func Connect(ctx context.Context, source Source) (*Session, error) {
	database, err := open(ctx, source)
	if errors.Is(err, ErrNoConnection) {
		return nil, err
	}
	if err != nil {
		return nil, source.diagnose(err)[0]
	}
	return &Session{dialect: source.Type.Dialect(), database: database}, nil
}

// Sample fetches up to limit rows of exactly the record's columns, in the order
// of its primary key if it has one. Long and binary values are cut.
func (s *Session) Sample(ctx context.Context, table *schema.Record, limit int) (schema.Sample, error) {
	if len(table.Table.Columns) == 0 {
		return emptySample(table.Table), nil
	}
	s.turn.Lock()
	defer s.turn.Unlock()
	return s.database.sample(ctx, table, max(limit, 0))
}

// Check has the database compile, and never run, each statement of the query.
// It gives a *BrokenSQLError if the database rejects one; any other error means
// that the connection failed.
func (s *Session) Check(ctx context.Context, query *schema.Record) error {
	statements, err := sqlscan.Split(query.Code, s.dialect)
	if err != nil {
		return &BrokenSQLError{Message: err.Error()}
	}
	s.turn.Lock()
	defer s.turn.Unlock()
	for _, statement := range statements {
		if err := s.database.compile(ctx, statement.SQL, query.Reads); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the session.
func (s *Session) Close() error {
	s.turn.Lock()
	defer s.turn.Unlock()
	return s.database.close()
}
