package agentyml

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/datus/datus/compiler/source/yamltree"
	"github.com/datus/datus/schema"
)

// value is a place in a document, seen through aliases and merges. One that the
// file leaves out has no node, and reads as empty.
type value struct {
	document  *Document
	key, node *yaml.Node
	// aliased is set if the key is followed by an alias, and merged if "<<" brings the key.
	aliased, merged bool
}

func (v value) child(key, node *yaml.Node) value {
	return value{document: v.document, key: key, node: yamltree.Resolve(node), aliased: node.Alias != nil}
}

func (v value) set() bool { return v.node != nil && !yamltree.IsNull(v.node) }

func (v value) isMapping() bool { return v.node != nil && v.node.Kind == yaml.MappingNode }

func (v value) isList() bool { return v.node != nil && v.node.Kind == yaml.SequenceNode }

func (v value) name() string { return yamltree.Resolve(v.key).Value }

// label is the key's name, unless it is so odd that it may be a secret in the wrong place.
func (v value) label() string {
	if plainName.MatchString(v.name()) {
		return v.name()
	}
	return "a key"
}

func (v value) at() schema.Position { return v.document.at(v.key) }

func (v value) mistake(code schema.Code, summary, advice string) {
	problem := schema.Errorf(code, v.at(), "%s %s", v.label(), summary).WithDetail(advice)
	v.document.problems = append(v.document.problems, sensitive(problem))
}

// fields lists a mapping's own keys in order, and then those that it merges in.
func (v value) fields() []value {
	if !v.isMapping() {
		if v.set() {
			v.mistake(schema.CodeDeclaration, "is not a mapping", `Indent its "key: value" lines below it.`)
		}
		return nil
	}
	var fields []value
	for written := range yamltree.Fields(v.node) {
		field := v.child(written.Key, written.Value)
		field.merged = written.Merged
		if written.Repeats != nil {
			field.mistake(schema.CodeDuplicate, "is written twice", fmt.Sprintf("Datus ignores the one at line %d. Keep one.", written.Repeats.Line))
		} else {
			fields = append(fields, field)
		}
	}
	return fields
}

func (v value) get(name string) value {
	for _, field := range v.fields() {
		if field.name() == name {
			return field
		}
	}
	return value{document: v.document}
}

// items lists a list's items. Any other value is a list of one.
func (v value) items() []value {
	if !v.set() {
		return nil
	}
	if !v.isList() {
		return []value{v}
	}
	items := make([]value, len(v.node.Content))
	for i, node := range v.node.Content {
		items[i] = v.child(v.key, node)
	}
	return items
}

// text is a scalar as it is written, so the version 1.10 stays that.
func (v value) text() string {
	if !v.set() {
		return ""
	}
	if v.node.Kind != yaml.ScalarNode {
		v.mistake(schema.CodeDeclaration, "has a list or mapping where text belongs", `Put quotes around text that holds ": " or starts with a bracket.`)
	}
	return v.node.Value
}

// tokens splits a text, or each text of a list, at commas and line ends.
func (v value) tokens() []string {
	var tokens []string
	for _, item := range v.items() {
		for token := range strings.FieldsFuncSeq(item.text(), func(r rune) bool { return r == ',' || r == '\n' }) {
			if token = strings.TrimSpace(token); token != "" {
				tokens = append(tokens, token)
			}
		}
	}
	return distinct(tokens)
}

// expanded copies the value without aliases, merges, anchors, comments or flow style.
func (v value) expanded() *yaml.Node {
	node := &yaml.Node{Kind: v.node.Kind, Tag: v.node.Tag, Value: v.node.Value, Style: v.node.Style &^ yaml.FlowStyle}
	switch {
	case v.isList():
		for _, item := range v.items() {
			node.Content = append(node.Content, item.expanded())
		}
	case v.isMapping():
		for _, field := range v.fields() {
			node.Content = append(node.Content, v.child(field.key, field.key).expanded(), field.expanded())
		}
	}
	return node
}

// same compares two nodes that hold no alias by what they mean.
func same(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.ShortTag() == b.ShortTag() && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, same)
}

// distinct drops repeats, and keeps the order.
func distinct(texts []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(texts, func(text string) bool {
		repeated := seen[text]
		seen[text] = true
		return repeated
	})
}
