package metadata

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/datus/datus/schema"
)

type postgresProtocol struct{}

func connectPostgres(ctx context.Context, url string) (engine, error) {
	malformed := malformedURL(schema.Postgres, "postgres://USER:PASSWORD@HOST:PORT/DATABASE")
	target, ok := parseAddress(url, "postgres", "postgresql")
	if !ok {
		return nil, malformed
	}
	config, err := pgx.ParseConfig(target.String())
	if err != nil {
		return nil, malformed
	}
	// This mode sends one statement at a time and names none, which also suits PgBouncer.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	config.RuntimeParams["client_encoding"] = "UTF8"
	target.secrets = append(target.secrets, config.Password)
	return connectServer(ctx, stdlib.GetConnector(*config), target, postgresProtocol{})
}

// postgresBegin fixes every setting that changes how a default, a view or a
// value is written. All are local to the transaction, so none outlives it in a pooler.
const postgresBegin = `BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY;
	SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'postgres';
	SET LOCAL extra_float_digits = 1; SET LOCAL bytea_output = 'hex'; SET LOCAL jit = off;
	SET LOCAL standard_conforming_strings = on; SET LOCAL quote_all_identifiers = off`

func (postgresProtocol) transact(ctx context.Context, from *link, action func() error) error {
	if err := from.exec(ctx, postgresBegin); err != nil {
		return err
	}
	err := action()
	if ended := from.exec(ctx, "ROLLBACK"); err == nil {
		return ended
	}
	return err
}

func (p postgresProtocol) greet(ctx context.Context, from *link) error {
	return p.transact(ctx, from, func() error { return nil })
}

// list reads pg_catalog, which shows every table to every role: a privilege
// that is taken away cannot shorten the list.
func (p postgresProtocol) list(ctx context.Context, from *link, into *assembly) error {
	return p.transact(ctx, from, func() error {
		// With no schema in the search path, names come out in full whatever the role.
		if err := from.exec(ctx, "SET LOCAL search_path = ''"); err != nil {
			return err
		}
		var readable bool
		if err := from.one(ctx, postgresReadable, &readable); err != nil {
			return err
		}
		if !readable {
			return nothingReadable(into.origin)
		}
		return catalogQueries{
			tables: postgresTables, columns: postgresColumns, keys: postgresKeys, reads: postgresReads, partitions: postgresPartitions,
		}.list(ctx, from, into)
	})
}

func (p postgresProtocol) sample(ctx context.Context, from *link, table *schema.Record, limit int) (sample schema.Sample, err error) {
	err = p.transact(ctx, from, func() error {
		sample, err = sampler{quote: `"`, prefix: func(column, _ string) string {
			return fmt.Sprintf("pg_catalog.left(%s::text, %d)", column, fetchedLength)
		}}.fetch(ctx, from, table.Path[1:], table.Table, limit)
		return err
	})
	// A materialised view that was never refreshed has no rows, but says so with an error.
	if said, _ := p.answer(err); said.code == "SQLSTATE 55000" {
		return emptySample(table.Table), nil
	}
	return sample, err
}

// prepare sends the protocol's Parse message, which resolves names and types
// and neither plans nor runs anything.
func (postgresProtocol) prepare(ctx context.Context, from *link, statement string) error {
	return from.conn.Raw(func(conn any) error {
		_, err := conn.(*stdlib.Conn).Conn().PgConn().Prepare(ctx, "", statement, nil)
		return err
	})
}

func (postgresProtocol) answer(err error) (answer, bool) {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || len(failure.Code) < 2 {
		return answer{}, false
	}
	// These classes are connection, resources, operator intervention, system and internal errors.
	serverFault := slices.Contains([]string{"08", "53", "57", "58", "XX"}, failure.Code[:2])
	return answer{
		code: "SQLSTATE " + failure.Code, message: failure.Message,
		meaning:        map[string]string{"28000": meaningLogin, "28P01": meaningLogin, "3D000": meaningDatabase, "42501": meaningDenied}[failure.Code],
		unknownSetting: failure.Code == "42704",
		rejection:      !serverFault && failure.SeverityUnlocalized != "FATAL" && failure.Code != "55P03", // lock_not_available
	}, true
}
