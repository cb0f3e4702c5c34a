package refsql

import (
	"slices"

	"github.com/datus/datus/compiler/sqlscan"
	"github.com/datus/datus/schema"
)

// session follows the temporary tables and views of one script, so that a query
// on one is known to read what went into it.
type session struct {
	dialect     schema.Dialect
	temporaries map[string]*inputs
}

// inputs is what some SQL reads.
type inputs struct {
	tables []schema.Path
	// temporaries are followed only when a query is read, since a view shows rows
	// that are written after it is made.
	temporaries []*inputs
}

func (s *session) key(name schema.Path) string {
	return schema.Fold(sqlscan.SessionName(name, s.dialect).String())
}

// run takes a statement that is not a query.
func (s *session) run(sql string) {
	action, names := sqlscan.Targets(sql, s.dialect)
	for _, name := range names {
		key := s.key(name)
		switch existing := s.temporaries[key]; {
		case action == sqlscan.Drops:
			delete(s.temporaries, key)
		case existing != nil && action != sqlscan.CreatesTemporary:
			s.add(existing, sql)
		case action != sqlscan.Writes:
			created := &inputs{}
			s.add(created, sql)
			if s.temporaries == nil {
				s.temporaries = map[string]*inputs{}
			}
			s.temporaries[key] = created
		}
	}
}

func (s *session) add(to *inputs, sql string) {
	analysis := sqlscan.Analyze(sql, s.dialect)
	for i, name := range slices.Concat(analysis.Tables, analysis.Temporaries) {
		if temporary := s.temporaries[s.key(name)]; temporary != nil {
			to.temporaries = append(to.temporaries, temporary)
		} else if i < len(analysis.Tables) {
			to.tables = append(to.tables, name)
		}
	}
}

// reads lists the tables behind a query, sorted and without repeats.
func (s *session) reads(sql string) []schema.Path {
	if len(s.temporaries) == 0 {
		return sqlscan.Analyze(sql, s.dialect).Tables
	}
	var query inputs
	s.add(&query, sql)
	seen := map[*inputs]bool{}
	for i := 0; i < len(query.temporaries); i++ {
		if next := query.temporaries[i]; !seen[next] {
			seen[next] = true
			query.tables = append(query.tables, next.tables...)
			query.temporaries = append(query.temporaries, next.temporaries...)
		}
	}
	return sqlscan.SortTables(query.tables)
}
