package compiler

import (
	"context"
	"errors"
	"fmt"

	"github.com/datus/datus/compiler/importer/metadata"
	"github.com/datus/datus/schema"
)

// Sampler fetches sample rows. It connects to a database when it is first asked
// for one of its tables. It is not safe for concurrent use.
type Sampler struct {
	compiler *Compiler
	sessions map[string]*metadata.Session
}

// Sampler returns a sampler for the project's databases. The caller closes it.
func (c *Compiler) Sampler() *Sampler {
	return &Sampler{compiler: c, sessions: map[string]*metadata.Session{}}
}

// Sample fetches up to limit rows of the columns that the record lists.
func (s *Sampler) Sample(ctx context.Context, namespace string, table *schema.Record, limit int) (schema.Sample, error) {
	session := s.sessions[namespace]
	if session == nil {
		declared := s.compiler.Project.Namespace(namespace)
		if declared == nil || declared.Database == nil {
			return schema.Sample{}, fmt.Errorf("namespace %q has no database to take sample rows from", namespace)
		}
		var err error
		if session, err = s.compiler.Catalog.Connect(ctx, declared.Database); err != nil {
			return schema.Sample{}, err
		}
		s.sessions[namespace] = session
	}
	return session.Sample(ctx, table, limit)
}

// Close closes the sessions that were opened.
func (s *Sampler) Close() error {
	var errs []error
	for _, session := range s.sessions {
		errs = append(errs, session.Close())
	}
	return errors.Join(errs...)
}
