package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/datus/datus/schema"
)

var variableName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_]*$`)

// builder makes a Project from nodes, and checks the rules that schema.cue
// states only in its comments.
type builder struct {
	root      *node
	toolNames []string
	*findings
}

func newProject(root *node, found *findings) *schema.Project {
	b := &builder{root: root, toolNames: schema.ToolNames(), findings: found}
	name, kbDir := root.get("project", "name"), root.get("project", "kb_dir")
	b.requireLine(name, "the project's name")
	b.requireLine(kbDir, "kb_dir")
	if strings.HasPrefix(kbDir.string(), "~") {
		b.mistake(kbDir.at, "Write the path out, or leave kb_dir and set DATUS_KB.", `"~" does not stand for the home folder here`)
	}
	return &schema.Project{
		Name:       name.string(),
		KBDir:      cmp.Or(kbDir.string(), schema.DefaultKBDir),
		Namespaces: members(b, "namespaces", b.namespace),
		Subagents:  members(b, "subagents", b.subagent),
		Policies:   members(b, "policies", b.policy),
	}
}

// members builds each member of a group, sorted by name.
func members[T any](b *builder, group string, build func(string, *node) T) []T {
	var built []T
	byFolded := map[string]string{}
	for _, name := range b.root.get(group).names() {
		n := b.root.get(group, name)
		if !schema.ValidName(name) {
			b.addAll(invalidName(singular(group), name, n.at))
		}
		if twin, taken := byFolded[schema.Fold(name)]; taken {
			b.mistake(n.at, fmt.Sprintf("The other is at %s. Rename one.", b.root.get(group, twin).at), "%s %q and %q differ only in case", group, name, twin)
		}
		byFolded[schema.Fold(name)] = name
		built = append(built, build(name, n))
	}
	return built
}

func invalidName(kind, name string, at schema.Position) schema.Diagnostic {
	return schema.Errorf(schema.CodeDeclaration, at, "%q is not a valid %s name", name, kind).
		WithDetail(`A name starts with an ASCII letter, and goes on with letters, digits and "_".`)
}

func (b *builder) namespace(name string, n *node) *schema.Namespace {
	namespace := &schema.Namespace{
		Name:         name,
		Dialect:      schema.Dialect(n.get("dialect").string()),
		Metrics:      b.lines(n.get("metrics"), "a path in metrics"),
		ReferenceSQL: b.lines(n.get("reference_sql"), "a path in reference_sql"),
		At:           n.at,
	}
	if database := n.get("database"); database.get("type").sound() {
		namespace.Database = b.database(database)
		namespace.Dialect = cmp.Or(namespace.Dialect, namespace.Database.Type.Dialect())
	}
	return namespace
}

func (b *builder) database(n *node) *schema.Database {
	database := &schema.Database{
		Type:   schema.DatabaseType(n.get("type").string()),
		Path:   n.get("path").declared(),
		URLEnv: n.get("url_env").declared(),
	}
	needed, unwanted, advice := "path", "url_env", `Write path: "..." with its place in the project.`
	if database.Type.Live() {
		needed, unwanted, advice = unwanted, needed, `Put the URL in an environment variable, and give that variable's name: url_env: "DATABASE_URL".`
	}
	secret := func(at schema.Position, format string, args ...any) {
		problem := schema.Errorf(schema.CodeDeclaration, at, format, args...).WithDetail(advice)
		problem.Sensitive = true
		b.addAll(problem)
	}
	switch {
	case n.get(unwanted).sound():
		secret(n.get(unwanted).at, "a %s database takes %s, not %s", database.Type, needed, unwanted)
	case n.lacks(needed):
		b.mistake(n.at, advice, "a %s database needs %s", database.Type, needed)
	case n.get("url_env").sound() && !variableName.MatchString(database.URLEnv.Text):
		secret(database.URLEnv.At, "url_env is not the name of an environment variable")
	default:
		b.requireLine(n.get("path"), "path")
	}
	return database
}

func (b *builder) subagent(name string, n *node) *schema.Subagent {
	scope := n.get("scoped_context")
	subagent := &schema.Subagent{
		Name:        name,
		Namespace:   b.reference(n.get("namespace"), "namespaces"),
		Description: n.get("description").string(),
		Tools:       b.tools(n.get("tools")),
		MCP:         n.get("mcp").strings(),
		Rules:       n.get("rules").strings(),
		Scope: schema.ScopedContext{
			Selection:   selection(scope),
			HideColumns: scope.get("hide_columns").list(),
			SampleRows:  scope.get("sample_rows").int(),
		},
		Model:          n.get("model").string(),
		MaxTurns:       n.get("max_turns").int(),
		PromptVersion:  cmp.Or(n.get("prompt_version").string(), schema.DefaultPromptVersion),
		PromptLanguage: cmp.Or(n.get("prompt_language").string(), schema.DefaultPromptLanguage),
		PromptTemplate: n.get("prompt_template").declared(),
		At:             n.at,
	}
	if description := n.get("description"); description.sound() && strings.TrimSpace(description.text) == "" {
		b.mistake(description.at, "Say what the subagent is for; it opens the prompt.", "the description is empty")
	}
	for _, server := range b.lines(n.get("mcp"), "the name of an MCP server") {
		if strings.Contains(server.Text, ",") {
			b.mistake(server.At, `Make each server an item of its own: ["a", "b"].`, "the name of an MCP server cannot contain a comma")
		}
	}
	if n.lacks("namespace") {
		subagent.Namespace = b.onlyNamespace(subagent)
	}
	return subagent
}

func (b *builder) onlyNamespace(subagent *schema.Subagent) string {
	names := b.root.get("namespaces").names()
	if len(names) == 1 {
		return names[0]
	}
	if len(names) > 1 {
		b.mistake(subagent.At, fmt.Sprintf("The project has several: %s. Add one, as in namespace: %q.", strings.Join(names, ", "), names[0]), "namespace is missing from subagent %q", subagent.Name)
	}
	return ""
}

func (b *builder) tools(n *node) []string {
	allKnown := true
	for _, tool := range n.list() {
		if !slices.Contains(b.toolNames, tool.Text) {
			allKnown = false
			b.mistake(tool.At, b.toolAdvice(tool.Text), "unknown tool %q", tool.Text)
		}
	}
	tools := n.strings()
	if allKnown && schema.LacksTreeTool(tools) {
		b.addAll(schema.Warningf(schema.CodeTreeTool, n.at, "the tools search metrics or reference SQL, but cannot list their subjects").
			WithDetail(fmt.Sprintf("Add %q, which tells the model what there is to search.", schema.TreeTool)))
	}
	return tools
}

func (b *builder) toolAdvice(name string) string {
	if strings.Contains(name, ",") {
		return `Make each tool an item of its own: ["a", "b"].`
	}
	var groups, methods []string
	qualified := map[string]string{}
	for _, group := range schema.ToolGroups() {
		groups, methods = append(groups, group.Name), append(methods, group.Methods...)
		for _, method := range group.Methods {
			qualified[method] = group.Name + "." + method
		}
	}
	method := name[strings.LastIndexByte(name, '.')+1:]
	if exact, ok := qualified[method]; ok {
		return schema.DidYouMean([]string{exact})
	}
	advice := `A tool is "group" or "group.method". The groups are: ` + strings.Join(groups, ", ") + "."
	if nearest := schema.Nearest(method, methods); len(nearest) > 0 {
		advice = schema.DidYouMean([]string{qualified[nearest[0]]})
	}
	return suggest(name, b.toolNames, advice)
}

func (b *builder) policy(name string, n *node) *schema.Policy {
	policy := &schema.Policy{
		Name:      name,
		Namespace: b.reference(n.get("namespace"), "namespaces"),
		Selection: selection(n),
		At:        n.at,
	}
	if allow := n.get("allow"); allow != nil {
		for _, item := range allow.items {
			policy.Allow = append(policy.Allow, b.reference(item, "subagents"))
		}
	}
	mayInclude := func(component schema.Component) bool {
		list := n.get(component.Field())
		return !n.lacks(component.Field()) && (!list.sound() || slices.ContainsFunc(list.items, mayBeInclusion))
	}
	if !slices.ContainsFunc(schema.Components(), mayInclude) {
		advice := "Give it tables, metrics or sqls to protect."
		if len(policy.Tables)+len(policy.Metrics)+len(policy.SQLs) > 0 {
			advice = `Its patterns are all exclusions, which only take away. List what to protect without "!", or put "*" first to protect all but those.`
		}
		b.mistake(n.at, advice, "policy %q selects nothing", name)
	}
	return policy
}

// mayBeInclusion is true of a faulty pattern too, which has an error of its own.
func mayBeInclusion(item *node) bool {
	pattern, err := schema.ParsePattern(item.string())
	return err != nil || !pattern.Exclude
}

func selection(n *node) schema.Selection {
	return schema.Selection{Tables: n.get("tables").list(), Metrics: n.get("metrics").list(), SQLs: n.get("sqls").list()}
}

// reference returns the text of n, having checked that it names a member of the group.
func (b *builder) reference(n *node, group string) string {
	known := b.root.get(group)
	if n.sound() && (b.root.lacks(group) || known.lacks(n.text)) && !b.has(n.at) {
		b.addAll(unknownMember(group, n.declared(), known.names()))
	}
	return n.string()
}

func unknownMember(group string, name schema.Declared, known []string) schema.Diagnostic {
	const listed = 10
	otherwise := fmt.Sprintf("The project has no %s.", group)
	if len(known) > listed {
		otherwise = fmt.Sprintf("The %s include: %s.", group, strings.Join(known[:listed], ", "))
	} else if len(known) > 0 {
		otherwise = fmt.Sprintf("The %s are: %s.", group, strings.Join(known, ", "))
	}
	return schema.Errorf(schema.CodeDeclaration, name.At, "unknown %s %q", singular(group), name.Text).
		WithDetail(suggest(name.Text, known, otherwise))
}

// lines returns a list whose items must each be one line.
func (b *builder) lines(n *node, what string) []schema.Declared {
	if n != nil {
		for _, item := range n.items {
			b.requireLine(item, what)
		}
	}
	return n.list()
}

func (b *builder) requireLine(n *node, what string) {
	switch {
	case !n.sound():
	case strings.TrimSpace(n.text) == "":
		b.mistake(n.at, "Fill it in.", "%s is empty", what)
	case strings.ContainsFunc(n.text, schema.Unprintable):
		b.mistake(n.at, `Remove line breaks and control characters. In quotes, \n and \t stand for those; paths take forward slashes.`, "%s is not one printable line", what)
	}
}
