package metadata

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/trinodb/trino-go-client/trino"

	"github.com/datus/datus/schema"
)

type trinoProtocol struct{ catalog string }

// connectTrino requires a user and a catalog, which also tells Trino's URL from
// any other that a variable may hold.
func connectTrino(ctx context.Context, url string) (engine, error) {
	malformed := malformedURL(schema.Trino, "https://USER:PASSWORD@HOST:PORT/CATALOG/SCHEMA, or http:// without a password; the schema is optional")
	target, ok := parseAddress(url, "trino", "http", "https")
	if !ok || target.User.Username() == "" || target.Hostname() == "" {
		return nil, malformed
	}
	if target.Scheme == "trino" {
		target.Scheme = "http"
		if len(target.secrets) > 0 || target.Port() == "443" {
			target.Scheme = "https"
		}
	}
	config, err := trino.ParseDSN(target.String())
	if err != nil || config.Catalog == "" {
		return nil, malformed
	}
	const attempts = 3
	config.RequestRetryMaxAttempts = new(attempts)
	config.TimeZone = "UTC"
	config.ExternalAuthentication = false // It would open a browser.
	connector, err := trino.NewConnector(config)
	if err != nil {
		return nil, malformed
	}
	return connectServer(ctx, connector, target, trinoProtocol{catalog: strings.ToLower(config.Catalog)})
}

// greet sends a query because the client has not spoken to the server yet.
func (trinoProtocol) greet(ctx context.Context, from *link) error {
	var one int
	return from.one(ctx, "SELECT 1", &one)
}

func (p trinoProtocol) list(ctx context.Context, from *link, into *assembly) error {
	// The client starts a transaction only through this call, and database/sql would end it with the context.
	err := within(ctx, from.timeout, func(ctx context.Context) error {
		return from.conn.Raw(func(conn any) error {
			_, err := conn.(driver.ConnBeginTx).BeginTx(ctx, driver.TxOptions{ReadOnly: true})
			return err
		})
	})
	if err != nil {
		return err
	}
	if err := p.queries().list(ctx, from, into); err != nil {
		return err
	}
	if err := from.exec(ctx, "ROLLBACK"); err != nil {
		return err
	}
	// A view's names resolve in the schema of the session that made it, which the server does not tell.
	into.scanViews(func(_, read schema.Path) schema.Path { return read })
	return into.requireColumns()
}

func (p trinoProtocol) queries() catalogQueries {
	const id = "json_format(CAST(ARRAY[t.table_schema, t.table_name] AS json))"
	const listed = " WHERE t.table_schema <> 'information_schema'"
	catalog := enclose("'", p.catalog)
	return catalogQueries{
		tables: `SELECT ` + id + `, t.table_catalog, t.table_schema, t.table_name,
				CASE WHEN m.name IS NOT NULL THEN 'materialized view' WHEN t.table_type = 'VIEW' THEN 'view' ELSE 'table' END,
				coalesce(c.comment, ''), coalesce(m.definition, v.view_definition, ''), false
			FROM information_schema.tables t
			LEFT JOIN information_schema.views v ON v.table_schema = t.table_schema AND v.table_name = t.table_name
			LEFT JOIN (SELECT * FROM system.metadata.table_comments WHERE catalog_name = ` + catalog + `) c
				ON c.schema_name = t.table_schema AND c.table_name = t.table_name
			LEFT JOIN (SELECT * FROM system.metadata.materialized_views WHERE catalog_name = ` + catalog + `) m
				ON m.schema_name = t.table_schema AND m.name = t.table_name` + listed,
		columns: `SELECT ` + id + `, column_name, data_type, is_nullable = 'NO', coalesce(column_default, ''), '', coalesce(comment, '')
			FROM information_schema.columns t` + listed + ` ORDER BY ordinal_position`,
	}
}

func (trinoProtocol) sample(ctx context.Context, from *link, table *schema.Record, limit int) (schema.Sample, error) {
	return sampler{quote: `"`, prefix: func(column, columnType string) string {
		return fmt.Sprintf("IF(%s IS NOT NULL, substr(%s, 1, %d))", column, trinoText(column, columnType), fetchedLength)
	}}.fetch(ctx, from, table.Path, table.Table, limit)
}

// trinoText gives an expression for a value as text. A cast that Trino lacks
// would fail the whole query, so such a value is cut to nothing.
func trinoText(column, columnType string) string {
	const cutWhole = "'…'"
	switch kind, _, _ := strings.Cut(strings.ToLower(columnType), "("); kind {
	case "varbinary":
		return `'\x' || lower(to_hex(` + column + "))"
	case "geometry", "sphericalgeography", "hyperloglog", "p4hyperloglog", "setdigest", "qdigest", "tdigest":
		return cutWhole
	case "array", "map", "row", "json":
		if hasJSONForm(columnType) {
			return "json_format(CAST(" + column + " AS json))"
		}
		return cutWhole
	default:
		return "CAST(" + column + " AS varchar)"
	}
}

// hasJSONForm looks at the last word of each type within a type; a word before
// it is a field's name. A map's key must also be a number or a text.
func hasJSONForm(columnType string) bool {
	castable := regexp.MustCompile(`^(boolean|tinyint|smallint|integer|bigint|real|double|decimal|varchar|json|date|timestamp|array|map|row|\d+)$`)
	for part := range strings.FieldsFuncSeq(columnType, func(c rune) bool { return strings.ContainsRune("(),", c) }) {
		if !castable.MatchString(part[strings.LastIndexByte(part, ' ')+1:]) {
			return false
		}
	}
	return !regexp.MustCompile(`map\((date|timestamp|json|array|map|row)`).MatchString(columnType)
}

func (trinoProtocol) prepare(ctx context.Context, from *link, statement string) error {
	var valid bool
	return from.one(ctx, "EXPLAIN (TYPE VALIDATE) "+statement, &valid)
}

func (trinoProtocol) answer(err error) (answer, bool) {
	if failure, ok := errors.AsType[*trino.ErrTrino](err); ok {
		return answer{
			code: failure.ErrorName, message: failure.Message,
			meaning:   map[string]string{"PERMISSION_DENIED": meaningDenied, "CATALOG_NOT_FOUND": meaningDatabase}[failure.ErrorName],
			rejection: failure.ErrorType == "USER_ERROR",
		}, true
	}
	// The body of any other response is not Trino's to vouch for, and may echo the request.
	if failure, ok := errors.AsType[*trino.ErrQueryFailed](err); ok && failure.StatusCode > http.StatusOK {
		return answer{
			code:    fmt.Sprintf("HTTP status %d", failure.StatusCode),
			meaning: map[int]string{http.StatusUnauthorized: meaningLogin, http.StatusForbidden: meaningDenied}[failure.StatusCode],
		}, true
	}
	return answer{}, false
}
