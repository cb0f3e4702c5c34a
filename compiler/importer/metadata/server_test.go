package metadata

import (
	"context"
	"errors"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/datus/datus/compiler/importer/metadata/dbtest"
	"github.com/datus/datus/schema"
)

// password needs percent-encoding in a URL.
const password = canary + "/p@ss:" + canary

func TestMalformedURLsAreRefusedUnprinted(t *testing.T) {
	address := dbtest.FreeAddress(t)
	for databaseType, scheme := range map[schema.DatabaseType]string{schema.Postgres: "postgres", schema.MySQL: "mysql", schema.Trino: "https"} {
		for _, url := range []string{
			"", "CANARY", "/CANARY", "/usr/CANARY:/bin", "host=127.0.0.1 password=CANARY", "redis://u:CANARY@ADDRESS/0", "SCHEME:CANARY",
			"SCHEME://u:CANARY%zz@ADDRESS/db", "SCHEME://u:CANARY/x@ADDRESS/db", "SCHEME://u:CANARY@127.0.0.1:CANARY/db", "SCHEME://u:CANARY x@ADDRESS/db",
			"SCHEME://ADDRESS/CANARY@ADDRESS/db", "SCHEME://ADDRESS?CANARY@ADDRESS/db", "SCHEME://ADDRESS#CANARY@ADDRESS/db",
			"SCHEME://u:p@ADDRESS/db?connect_timeout=CANARY", "SCHEME://u:p@ADDRESS/db?sslmode=CANARY&tls=CANARY&explicitPrepare=CANARY",
		} {
			problem := mustFail(t, urlOf(databaseType, strings.NewReplacer("SCHEME", scheme, "ADDRESS", address).Replace(url)))
			assert.Contains(t, problem.Summary, "does not hold a valid", "%s %s", databaseType, url)
		}
	}
	// A webhook, a proxy, and a password that would travel in the clear.
	for _, url := range []string{"https://" + address + "/hooks/CANARY", "https://u:CANARY@" + address, "http://u:CANARY@" + address + "/hive"} {
		assert.Contains(t, mustFail(t, urlOf(schema.Trino, url)).Summary, "does not hold a valid", url)
	}
}

func TestServersThatAreDownAreErrors(t *testing.T) {
	address := dbtest.FreeAddress(t)
	for _, source := range []Source{
		urlOf(schema.Postgres, "postgresql://CANARY:CANARY%2F@"+address+"/CANARY"),
		urlOf(schema.Postgres, "postgres://"+address+","+address+"/db?password=CANARY\n"),
		urlOf(schema.MySQL, "mysql://CANARY:CANARY@"+address+"/CANARY?ssl-mode=REQUIRED"),
		urlOf(schema.MySQL, "u:"+password+"@tcp("+address+")/db?strict=true"),
		urlOf(schema.Trino, "trino://CANARY:CANARY@"+address+"/CANARY"),
	} {
		problem := mustFail(t, source)
		assert.Equal(t, "cannot connect to the database: connection refused", problem.Summary, source.URL)
		assert.Equal(t, source.At, problem.Position)
		_, err := Connect(t.Context(), source)
		assert.Equal(t, problem, err)
	}
}

func TestEchoedCredentialsAreNotShown(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		http.Error(response, request.Header.Get("X-Trino-User"), http.StatusUnauthorized)
	}))
	defer echo.Close()
	problem := mustFail(t, urlOf(schema.Trino, strings.Replace(echo.URL, "//", "//CANARY@", 1)+"/hive"))
	assert.Contains(t, problem.Summary, "HTTP status 401")
}

func TestMySQLOptionsThatWidenAccessStayOff(t *testing.T) {
	target, ok := parseMySQLAddress("u:" + password + "@unix(/run/db.sock)/shop?multiStatements=true&allowAllFiles=true")
	require.True(t, ok)
	config, err := target.config()
	require.NoError(t, err)
	assert.Equal(t, []string{"u", password, "/run/db.sock", "shop"}, []string{config.User, config.Passwd, config.Addr, config.DBName})
	assert.False(t, config.MultiStatements)
	assert.False(t, config.AllowAllFiles)
}

// testFaults breaks the connection at points all through a reading.
func testFaults(t *testing.T, server *dbtest.Server, source Source) {
	through := func(proxy *dbtest.Proxy, parameters string) Source {
		return urlOf(source.Type, strings.Replace(source.URL, server.Address, proxy.Address, 1)+parameters)
	}
	whole := dbtest.NewProxy(t, server, dbtest.Drop, math.MaxInt64)
	want := mustRead(t, through(whole, "")).bodies()
	size := whole.Passed()

	const cuts = 20
	failures := 0
	for i := range int64(cuts) {
		catalog, problems := Read(t.Context(), through(dbtest.NewProxy(t, server, dbtest.Drop, size*i/cuts), ""))
		if problems.HasErrors() {
			failures++
			assert.Empty(t, catalog.Records)
			assert.NotContains(t, problems.Error(), canary)
		} else {
			assert.Equal(t, want, index(catalog).bodies(), "a short list")
		}
	}
	assert.Positive(t, failures)

	assert.Equal(t, "cannot connect to the database: no answer within 200ms",
		mustFail(t, through(dbtest.NewProxy(t, server, dbtest.Hang, 0), "?connect_timeout=200ms")).Summary)
	assert.Contains(t, mustFail(t, through(dbtest.NewProxy(t, server, dbtest.Hang, size*3/4), "?query_timeout=1")).Summary, "no answer within 1s")

	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(200*time.Millisecond, cancel)
	_, problems := Read(ctx, through(dbtest.NewProxy(t, server, dbtest.Hang, size*3/4), ""))
	require.ErrorContains(t, problems, "context canceled")

	session := mustConnect(t, source)
	server.Stop()
	for range 2 {
		err := check(t, session, "SELECT 1")
		require.Error(t, err)
		_, broken := errors.AsType[*BrokenSQLError](err)
		assert.False(t, broken, "a lost connection is not the query's fault")
	}
}

func testUnknownParameter(t *testing.T, source Source) {
	address, _, _ := strings.Cut(source.URL, "?")
	source.URL = address + "?useSSL=" + canary
	assert.Contains(t, mustFail(t, source).Summary, `the URL's parameter "useSSL" is unknown`)
}
