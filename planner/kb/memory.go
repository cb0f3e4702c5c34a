package kb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	_ "modernc.org/sqlite" // The driver.
)

// memory is a SQLite database in memory. KBs are built and read there: no journal
// can appear beside a file, and no reader holds open a file that is being replaced.
type memory struct {
	*sql.Conn
	pool *sql.DB
}

// image is the driver's way in and out of a database's bytes.
type image interface {
	Serialize() ([]byte, error)
	Deserialize([]byte) error
}

func openMemory(ctx context.Context) (memory, error) {
	pool, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return memory{}, err
	}
	conn, err := pool.Conn(ctx)
	if err != nil {
		return memory{}, errors.Join(err, pool.Close())
	}
	return memory{conn, pool}, nil
}

func (m memory) withImage(use func(image) error) error {
	return m.Raw(func(conn any) error { return use(conn.(image)) })
}

// insertNumbered runs a statement for each row, with its number from 1 and then its
// values. It speaks to the driver, for database/sql would check and copy every value.
func (m memory) insertNumbered(ctx context.Context, statement string, rows [][]driver.Value) error {
	return m.Raw(func(conn any) error {
		insert, err := conn.(driver.Conn).Prepare(statement)
		if err != nil {
			return err
		}
		defer insert.Close()
		var arguments []driver.NamedValue
		for i, values := range rows {
			arguments = append(arguments[:0], driver.NamedValue{Ordinal: 1, Value: int64(i + 1)})
			for _, value := range values {
				arguments = append(arguments, driver.NamedValue{Ordinal: len(arguments) + 1, Value: value})
			}
			if _, err := insert.(driver.StmtExecContext).ExecContext(ctx, arguments); err != nil {
				return err
			}
		}
		return nil
	})
}

func (m memory) Close() error { return errors.Join(m.Conn.Close(), m.pool.Close()) }
