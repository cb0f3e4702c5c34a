package kb

import (
	"context"
	"database/sql"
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

func (m memory) Close() error { return errors.Join(m.Conn.Close(), m.pool.Close()) }
