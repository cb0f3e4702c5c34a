package metadata

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/datus/datus/schema"
)

// mysqlProtocol speaks to MySQL and MariaDB.
type mysqlProtocol struct {
	// database is the one to list. If it is empty, all are listed.
	database string
	// partialGrants accepts a role from which the server may be hiding tables.
	partialGrants bool
}

func connectMySQL(ctx context.Context, text string) (engine, error) {
	malformed := malformedURL(schema.MySQL, "mysql://USER:PASSWORD@HOST:PORT/DATABASE, or USER:PASSWORD@tcp(HOST:PORT)/DATABASE")
	target, ok := parseMySQLAddress(strings.TrimSpace(text))
	if !ok {
		return nil, malformed
	}
	partialGrants := target.take("partial_grants") == "true"
	config, err := target.config()
	if err != nil {
		return nil, malformed
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, malformed
	}
	return connectServer(ctx, connector, target.address, mysqlProtocol{database: config.DBName, partialGrants: partialGrants})
}

type mysqlAddress struct {
	address
	// endpoint is "tcp(HOST:PORT)" or "unix(PATH)".
	endpoint string
}

// parseMySQLAddress reads a URL or the driver's DSN. A DSN must spell out its
// endpoint: the driver would take any text with a slash for one, and connect to localhost.
func parseMySQLAddress(text string) (mysqlAddress, bool) {
	dsn := regexp.MustCompile(`^(?:mysql://)?([^:@/]*)(?::(.*))?@((?:tcp|unix)\([^()@]+\))(/[^/?@]*)(?:\?(.*))?$`).FindStringSubmatch(text)
	if dsn == nil {
		target, ok := parseAddress(text, "mysql", "mariadb")
		if !ok || target.Hostname() == "" {
			return mysqlAddress{}, false
		}
		if target.Port() == "" {
			target.Host = strings.TrimSuffix(target.Host, ":") + ":3306"
		}
		return mysqlAddress{target, "tcp(" + target.Host + ")"}, true
	}
	target, ok := parseParameters(dsn[5])
	database, err := url.PathUnescape(dsn[4])
	target.URL = &url.URL{User: url.UserPassword(dsn[1], dsn[2]), Path: database}
	target.secrets = append(target.secrets, dsn[2])
	return mysqlAddress{target, dsn[3]}, ok && err == nil && !strings.HasPrefix(dsn[2], "//")
}

func (a mysqlAddress) config() (*mysql.Config, error) {
	// ssl-mode is how MySQL's own clients, and so hosting services, write it.
	mode, known := map[string]string{
		"": "preferred", "PREFERRED": "preferred", "DISABLED": "false", "REQUIRED": "skip-verify", "VERIFY_CA": "true", "VERIFY_IDENTITY": "true",
	}[strings.ToUpper(a.take("ssl-mode"))]
	if !known {
		return nil, errors.New("unknown ssl-mode")
	}
	if !a.parameters.Has("tls") {
		a.parameters.Set("tls", mode)
	}
	// An application's URL may carry these. The driver panics at "strict".
	for _, name := range []string{"multiStatements", "allowAllFiles", "charset", "collation", "parseTime", "strict"} {
		a.parameters.Del(name)
	}
	config, err := mysql.ParseDSN(a.endpoint + "/?" + a.query())
	if err != nil {
		return nil, err
	}
	config.User, config.DBName = a.User.Username(), strings.TrimPrefix(a.Path, "/")
	config.Passwd, _ = a.User.Password()
	config.Logger = &mysql.NopLogger{}
	return config, nil
}

func (mysqlProtocol) greet(ctx context.Context, from *link) error {
	// The largest sql_select_limit undoes one that would cut the catalog short.
	return from.exec(ctx, "SET SESSION TRANSACTION READ ONLY",
		"SET time_zone = '+00:00', sql_quote_show_create = 1, sql_select_limit = 18446744073709551615")
}

func (p mysqlProtocol) list(ctx context.Context, from *link, into *assembly) error {
	if err := from.exec(ctx, "SET sql_mode = ''", "START TRANSACTION READ ONLY"); err != nil {
		return err
	}
	if err := p.queries().list(ctx, from, into); err != nil {
		return err
	}
	// Asking afterwards also catches a privilege that was lost on the way.
	if err := p.requireWholeGrant(ctx, from, into.origin); err != nil {
		return err
	}
	for _, table := range into.relations {
		table.dropInvisibleKeyColumns()
	}
	into.scanViews(withinOwnSchema)
	return into.requireColumns()
}

// dropInvisibleKeyColumns takes out of keys what the server does not list as a
// column, such as the row_end that MariaDB adds to a system-versioned table.
func (r *relation) dropInvisibleKeyColumns() {
	invisible := func(name string) bool {
		return !slices.ContainsFunc(r.Columns, func(column schema.Column) bool { return strings.EqualFold(column.Name, name) })
	}
	r.PrimaryKey = slices.DeleteFunc(r.PrimaryKey, invisible)
	for i, columns := range r.Unique {
		r.Unique[i] = slices.DeleteFunc(columns, invisible)
	}
	r.Unique = slices.DeleteFunc(r.Unique, func(columns []string) bool { return len(columns) == 0 })
}

// requireWholeGrant asks for a table that does not exist. Only a role that may
// read every table is told so; any other is denied, and has tables hidden from it.
func (p mysqlProtocol) requireWholeGrant(ctx context.Context, from *link, at schema.Position) error {
	if p.partialGrants {
		return nil
	}
	const absent = "`datus asks for no such table`"
	name, grant := absent, "DATABASE.*"
	if p.database == "" {
		name, grant = absent+"."+absent, "*.*, or name one database in the URL"
	}
	err := from.exec(ctx, "SELECT 1 FROM "+name)
	switch said, _ := p.answer(err); said.code {
	case "error 1146", "error 1049": // no such table, no such database
		return nil
	case "error 1142", "error 1044": // denied the table, denied the database
		return schema.Errorf(schema.CodeSource, at, "the role may not read every table, and the server hides the others").
			WithDetail("A privilege that was taken away would look like a dropped table.", "Grant the role SELECT on "+grant+".",
				"To take just what the role sees, add partial_grants=true to the URL.")
	default:
		return err
	}
}

func (p mysqlProtocol) queries() catalogQueries {
	listed := "table_schema = DATABASE()"
	if p.database == "" {
		listed = "table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')"
	}
	// Names in hexadecimal compare exactly, whatever the collation.
	const id = "CONCAT(HEX(table_schema), '.', HEX(table_name))"
	return catalogQueries{
		// A view's SQL is empty without SHOW VIEW, and quotes the name of a stored function but of no built-in one.
		tables: `SELECT ` + id + `, '', table_schema, table_name, 'table', COALESCE(table_comment, ''), '',
				COALESCE(UPPER(engine) IN ('FEDERATED', 'CONNECT', 'SPIDER', 'MRG_MYISAM'), 0)
			FROM information_schema.tables WHERE ` + listed + ` AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')
			UNION ALL
			SELECT ` + id + `, '', table_schema, table_name, 'view', '', COALESCE(view_definition, ''),
				COALESCE(view_definition LIKE '%` + "`" + `(%', 1)
			FROM information_schema.views WHERE ` + listed,
		// MariaDB gives a default as SQL. MySQL gives a literal's bare value.
		columns: `SELECT ` + id + `, column_name, column_type, is_nullable = 'NO',
				CASE WHEN column_default IS NULL THEN ''
					WHEN VERSION() LIKE '%MariaDB%' THEN IF(column_default = 'NULL', '', column_default)
					WHEN extra LIKE '%DEFAULT_GENERATED%' OR numeric_precision IS NOT NULL THEN column_default
					ELSE QUOTE(column_default) END,
				COALESCE(generation_expression, ''), COALESCE(column_comment, '')
			FROM information_schema.columns WHERE ` + listed + ` ORDER BY ordinal_position`,
		keys: `SELECT ` + id + `, constraint_name,
				CASE WHEN referenced_table_name IS NOT NULL THEN 'f' WHEN constraint_name = 'PRIMARY' THEN 'p' ELSE 'u' END,
				column_name, '', COALESCE(referenced_table_schema, ''), COALESCE(referenced_table_name, ''), COALESCE(referenced_column_name, '')
			FROM information_schema.key_column_usage WHERE ` + listed + ` AND column_name IS NOT NULL ORDER BY ordinal_position`,
	}
}

func (mysqlProtocol) sample(ctx context.Context, from *link, table *schema.Record, limit int) (schema.Sample, error) {
	return sampler{quote: "`", prefix: func(column, columnType string) string {
		if strings.HasPrefix(columnType, "bit") {
			return column + " + 0"
		}
		return fmt.Sprintf("LEFT(%s, %d)", column, fetchedLength)
	}}.fetch(ctx, from, table.Path, table.Table, limit)
}

func (p mysqlProtocol) prepare(ctx context.Context, from *link, statement string) error {
	prepared, err := from.conn.PrepareContext(ctx, statement)
	// The statement is sound but, like USE, is of a kind that cannot be prepared.
	if said, _ := p.answer(err); said.code == "error 1295" {
		return nil
	}
	if err != nil {
		return err
	}
	return prepared.Close()
}

func (mysqlProtocol) answer(err error) (answer, bool) {
	failure, ok := errors.AsType[*mysql.MySQLError](err)
	if !ok {
		return answer{}, false
	}
	// Out of memory, lock wait, over a quota, interrupted, too many statements, killed, idle for too long.
	serverFault := slices.Contains([]uint16{1037, 1041, 1205, 1226, 1317, 1461, 1927, 4031}, failure.Number)
	return answer{
		code: fmt.Sprintf("error %d", failure.Number), message: failure.Message,
		meaning: map[uint16]string{
			1045: meaningLogin, 1698: meaningLogin, 1044: meaningDatabase, 1049: meaningDatabase, 1142: meaningDenied, 1143: meaningDenied,
		}[failure.Number],
		unknownSetting: failure.Number == 1193,
		rejection:      !serverFault && string(failure.SQLState[:2]) != "08",
	}, true
}
