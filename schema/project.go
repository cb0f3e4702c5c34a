package schema

import (
	"regexp"
	"slices"
)

// Defaults of the optional fields that have one.
const (
	DefaultKBDir          = ".datus"
	DefaultPromptVersion  = "1.0"
	DefaultPromptLanguage = "en"
)

var namePattern = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_]*$`)

// ValidName reports whether name may name a namespace, subagent or policy.
func ValidName(name string) bool { return namePattern.MatchString(name) }

// Project is the checked declarations, with defaults filled in and each list
// sorted by name. Its JSON has the field names of the CUE schema and no
// positions, so it is equal for declarations that mean the same.
type Project struct {
	Name       string       `json:"name"`
	KBDir      string       `json:"kb_dir"`
	Namespaces []*Namespace `json:"namespaces"`
	Subagents  []*Subagent  `json:"subagents"`
	Policies   []*Policy    `json:"policies"`
}

// Namespace returns the namespace of that name, or nil.
func (p *Project) Namespace(name string) *Namespace {
	if i := slices.IndexFunc(p.Namespaces, func(n *Namespace) bool { return n.Name == name }); i >= 0 {
		return p.Namespaces[i]
	}
	return nil
}

// Subagent returns the subagent of that name, or nil.
func (p *Project) Subagent(name string) *Subagent {
	if i := slices.IndexFunc(p.Subagents, func(s *Subagent) bool { return s.Name == name }); i >= 0 {
		return p.Subagents[i]
	}
	return nil
}

// NamespaceNames lists the namespaces by name.
func (p *Project) NamespaceNames() []string {
	names := make([]string, len(p.Namespaces))
	for i, namespace := range p.Namespaces {
		names[i] = namespace.Name
	}
	return names
}

// SubagentNames lists the subagents by name.
func (p *Project) SubagentNames() []string {
	names := make([]string, len(p.Subagents))
	for i, subagent := range p.Subagents {
		names[i] = subagent.Name
	}
	return names
}

// Namespace is one database with the metric and reference SQL files that belong to it.
type Namespace struct {
	Name     string    `json:"name"`
	Database *Database `json:"database,omitempty"`
	// Dialect is empty when it is not declared and the database's type does not
	// settle it: there is no database, or it is dbt's.
	Dialect      Dialect    `json:"dialect,omitempty"`
	Metrics      []Declared `json:"metrics,omitempty"`
	ReferenceSQL []Declared `json:"reference_sql,omitempty"`
	At           Position   `json:"-"`
}

// Declares reports whether the namespace has a source for the component.
func (n *Namespace) Declares(component Component) bool {
	switch component {
	case Metadata:
		return n.Database != nil
	case Metrics:
		return len(n.Metrics) > 0
	default:
		return len(n.ReferenceSQL) > 0
	}
}

// Database says where a namespace's tables come from. A live type has URLEnv,
// any other has Path.
type Database struct {
	Type   DatabaseType `json:"type"`
	Path   Declared     `json:"path,omitzero"`
	URLEnv Declared     `json:"url_env,omitzero"`
}

// Subagent is the declaration of one assistant.
type Subagent struct {
	Name string `json:"name"`
	// Namespace is empty only in a project that has none.
	Namespace      string        `json:"namespace,omitempty"`
	Description    string        `json:"description"`
	Tools          []string      `json:"tools,omitempty"`
	MCP            []string      `json:"mcp,omitempty"`
	Rules          []string      `json:"rules,omitempty"`
	Scope          ScopedContext `json:"scoped_context,omitzero"`
	Model          string        `json:"model,omitempty"`
	MaxTurns       int           `json:"max_turns,omitempty"`
	PromptVersion  string        `json:"prompt_version,omitempty"`
	PromptLanguage string        `json:"prompt_language,omitempty"`
	PromptTemplate Declared      `json:"prompt_template,omitzero"`
	At             Position      `json:"-"`
}

// Selection is the patterns, still unparsed, that pick records of each component.
type Selection struct {
	Tables  []Declared `json:"tables,omitempty"`
	Metrics []Declared `json:"metrics,omitempty"`
	SQLs    []Declared `json:"sqls,omitempty"`
}

// Patterns returns the patterns that pick from the component.
func (s Selection) Patterns(component Component) []Declared {
	switch component {
	case Metadata:
		return s.Tables
	case Metrics:
		return s.Metrics
	default:
		return s.SQLs
	}
}

// Empty reports whether there is no pattern at all.
func (s Selection) Empty() bool { return len(s.Tables)+len(s.Metrics)+len(s.SQLs) == 0 }

// ScopedContext is what a subagent may know.
type ScopedContext struct {
	Selection
	HideColumns []Declared `json:"hide_columns,omitempty"`
	SampleRows  int        `json:"sample_rows,omitempty"`
}

// Policy keeps the records that it selects from all subagents but those allowed.
type Policy struct {
	Name string `json:"name"`
	// Namespace is empty when the policy holds in every namespace.
	Namespace string `json:"namespace,omitempty"`
	Selection
	Allow []string `json:"allow,omitempty"`
	At    Position `json:"-"`
}

// Covers reports whether the policy holds in the namespace.
func (p *Policy) Covers(namespace string) bool { return p.Namespace == "" || p.Namespace == namespace }

// Binds reports whether the subagent is kept from the policy's records.
func (p *Policy) Binds(subagent *Subagent) bool {
	return p.Covers(subagent.Namespace) && !slices.Contains(p.Allow, subagent.Name)
}

// Declared is a string from the declarations, with the place where it is written.
type Declared struct {
	Text string
	At   Position
}

// MarshalText leaves the position out.
func (d Declared) MarshalText() ([]byte, error) { return []byte(d.Text), nil }

// Texts strips the positions from a list.
func Texts(list []Declared) []string {
	texts := make([]string, len(list))
	for i, item := range list {
		texts[i] = item.Text
	}
	return texts
}
