package metadata

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"time"
)

// timeouts bound the wait for a connection, and for all the rows of one query.
type timeouts struct{ connect, query time.Duration }

func defaultTimeouts() timeouts { return timeouts{connect: 10 * time.Second, query: time.Minute} }

// timeoutError is a wait that was given up, as opposed to one that the caller cancelled.
type timeoutError struct{ limit time.Duration }

func (e timeoutError) Error() string { return fmt.Sprintf("no answer within %v", e.limit) }

// link is one connection. It is never replaced when it breaks, since a new one
// would have neither its settings nor its transaction.
type link struct {
	pool    *sql.DB
	conn    *sql.Conn
	timeout time.Duration
}

func dial(ctx context.Context, connector driver.Connector, limits timeouts) (*link, error) {
	opened := &link{pool: sql.OpenDB(connector), timeout: limits.query}
	err := within(ctx, limits.connect, func(ctx context.Context) (err error) {
		opened.conn, err = opened.pool.Conn(ctx)
		return err
	})
	if err != nil {
		opened.pool.Close()
		return nil, err
	}
	return opened, nil
}

// within runs an action under a time limit. Drivers report a context that has
// ended in many ways; this reports it in one.
func within(ctx context.Context, limit time.Duration, action func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, timeoutError{limit})
	defer cancel()
	err := action(ctx)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (l *link) exec(ctx context.Context, statements ...string) error {
	return within(ctx, l.timeout, func(ctx context.Context) error {
		for _, statement := range statements {
			if _, err := l.conn.ExecContext(ctx, statement); err != nil {
				return err
			}
		}
		return nil
	})
}

// each scans every row of a query into the fields, and calls visit after each.
func (l *link) each(ctx context.Context, query string, fields []any, visit func()) error {
	return within(ctx, l.timeout, func(ctx context.Context) error {
		rows, err := l.conn.QueryContext(ctx, query)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			if err := rows.Scan(fields...); err != nil {
				return err
			}
			visit()
		}
		return rows.Err()
	})
}

// one scans the only row of a query.
func (l *link) one(ctx context.Context, query string, fields ...any) error {
	return l.each(ctx, query, fields, func() {})
}

func (l *link) close() error {
	// The connection is already closed if it broke; closing the pool reports anything else.
	l.conn.Close()
	return l.pool.Close()
}
