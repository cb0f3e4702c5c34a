package metadata

import (
	"context"
	"crypto/tls"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"syscall"

	"github.com/datus/datus/schema"
)

// protocol is what one kind of server does in its own way. Its errors are the
// driver's, and must not be shown as they are.
type protocol interface {
	// greet makes a new connection read-only, or at least proves that it works.
	greet(ctx context.Context, from *link) error
	list(ctx context.Context, from *link, into *assembly) error
	sample(ctx context.Context, from *link, table *schema.Record, limit int) (schema.Sample, error)
	prepare(ctx context.Context, from *link, statement string) error
	// answer finds what the server itself said within an error.
	answer(err error) (answer, bool)
}

// answer is an error that a server sent.
type answer struct {
	code, message string
	// meaning explains the code, if it is a common one, in words of our own.
	meaning string
	// rejection is set if the fault is the statement's and the connection is still good.
	rejection bool
	// unknownSetting is set if the message names a setting that the server does not have.
	unknownSetting bool
}

const (
	meaningLogin    = "the user name or password is wrong, or the role may not connect"
	meaningDatabase = "the database does not exist, or the role may not use it"
	meaningDenied   = "the role lacks a privilege"
)

// server is a live database. No error of a driver gets past it: they quote
// parts of the URL.
type server struct {
	*link
	protocol protocol
	secrets  []string
}

func connectServer(ctx context.Context, connector driver.Connector, target address, speaks protocol) (engine, error) {
	database := &server{protocol: speaks, secrets: target.secrets}
	err := within(ctx, target.timeouts.connect, func(ctx context.Context) (err error) {
		if database.link, err = dial(ctx, connector, target.timeouts); err != nil {
			return err
		}
		if err = speaks.greet(ctx, database.link); err != nil {
			database.close()
		}
		return err
	})
	if name := database.unknownParameter(err, target); name != "" {
		return nil, schema.Errorf(schema.CodeSource, schema.Position{}, "cannot connect to the database: the URL's parameter %q is unknown", name).
			WithDetail("Neither datus nor the server has such a setting; it may be another driver's.",
				"Remove it from the URL in the variable that url_env names.")
	}
	if err != nil {
		return nil, schema.Errorf(schema.CodeSource, schema.Position{}, "cannot connect to the database: %v", database.discreet(err)).
			WithDetail("Check that the server is up and that the URL in the variable that url_env names is right.",
				"Its parameter connect_timeout sets how long to wait.")
	}
	return database, nil
}

// unknownParameter gives the name of the parameter that the server refused, if it
// did. Drivers pass on as settings those that they do not know.
func (s *server) unknownParameter(err error, target address) string {
	if said, _ := s.protocol.answer(err); said.unknownSetting {
		quoted := strings.FieldsFunc(said.message, func(c rune) bool { return c == '\'' || c == '"' })
		for _, name := range slices.Sorted(maps.Keys(target.parameters)) {
			if slices.ContainsFunc(quoted, func(text string) bool { return strings.EqualFold(text, name) }) {
				return s.redact(name)
			}
		}
	}
	return ""
}

func (s *server) list(ctx context.Context, into *assembly) error {
	err := s.protocol.list(ctx, s.link, into)
	if _, ours := errors.AsType[schema.Diagnostic](err); ours {
		return err
	}
	if err != nil {
		return schema.Errorf(schema.CodeSource, into.origin, "the database's tables cannot be listed: %v", s.frank(err)).
			WithDetail("Check the server and the role's privileges. The URL's parameter query_timeout sets how long to wait.")
	}
	if len(into.relations) == 0 {
		return nothingReadable(into.origin)
	}
	return nil
}

func nothingReadable(at schema.Position) error {
	return schema.Errorf(schema.CodeSource, at, "the database has no table that this role may read").
		WithDetail("Check that the URL names the right database, and grant the role SELECT on its tables.")
}

func (s *server) sample(ctx context.Context, table *schema.Record, limit int) (schema.Sample, error) {
	sample, err := s.protocol.sample(ctx, s.link, table, limit)
	if err != nil {
		return schema.Sample{}, s.discreet(err)
	}
	return sample, nil
}

func (s *server) compile(ctx context.Context, statement string, _ []schema.Path) error {
	err := within(ctx, s.timeout, func(ctx context.Context) error { return s.protocol.prepare(ctx, s.link, statement) })
	if err == nil {
		return nil
	}
	if said, ok := s.protocol.answer(err); ok && said.rejection {
		return &BrokenSQLError{Message: s.redact(said.message)}
	}
	return s.frank(err)
}

func (s *server) close() error {
	if err := s.link.close(); err != nil {
		return s.discreet(err)
	}
	return nil
}

// frank passes on the server's own message, where it is about our statement.
func (s *server) frank(err error) error {
	if said, ok := s.protocol.answer(err); ok && said.message != "" {
		return fmt.Errorf("%s (%s)", s.redact(said.message), said.code)
	}
	return s.discreet(err)
}

func (s *server) redact(message string) string {
	for _, secret := range s.secrets {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, "***")
		}
	}
	return message
}

// discreet names the kind of a failure and quotes nothing, for where a message
// could hold a part of the URL or a value from a row.
func (s *server) discreet(err error) error {
	if said, ok := s.protocol.answer(err); ok {
		if said.meaning != "" {
			return fmt.Errorf("%s (%s)", said.meaning, said.code)
		}
		return fmt.Errorf("the server answered with %s", said.code)
	}
	if timeout, ok := errors.AsType[timeoutError](err); ok {
		return timeout
	}
	for _, plain := range []error{context.Canceled, context.DeadlineExceeded, syscall.ECONNREFUSED} {
		if errors.Is(err, plain) {
			return plain
		}
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("the host name cannot be resolved")
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New("the server's TLS certificate cannot be verified")
	}
	if strings.Contains(strings.ToLower(err.Error()), "tls") {
		return errors.New("the server and the URL do not agree on TLS")
	}
	return errors.New("the connection failed or was dropped")
}
