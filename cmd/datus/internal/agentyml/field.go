package agentyml

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// field is a key that an export manages. It has a node, or fields of its own
// among which other keys may stand, or neither if the key is to be absent.
type field struct {
	key    string
	node   *yaml.Node
	fields []field
}

func textField(key, text string) field {
	if text == "" {
		return field{key: key}
	}
	return field{key: key, node: textNode(text)}
}

func numberField(key string, number int) field {
	if number == 0 {
		return field{key: key}
	}
	return field{key: key, node: &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!int", Value: strconv.Itoa(number)}}
}

func listField(key string, texts []string) field {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, text := range texts {
		list.Content = append(list.Content, textNode(text))
	}
	return field{key: key, node: list}
}

// needsQuotes fits more than YAML 1.1, which Datus reads, could take for anything
// but text. It also keeps a text on one line, where no comment can run into it.
var needsQuotes = regexp.MustCompile(`(?i)^(?:y|n|yes|no|on|off)?$|^\PL|[\pC\p{Zl}\p{Zp}]`)

func textNode(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	if needsQuotes.MatchString(text) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// over gives the field's whole value, with the keys of old that it does not
// manage. It is nil if the key is to be absent.
func (f field) over(old value) *yaml.Node {
	if f.fields == nil {
		return f.node
	}
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for _, inner := range f.fields {
		if node := inner.over(old.get(inner.key)); node != nil {
			mapping.Content = append(mapping.Content, textNode(inner.key), node)
		}
	}
	for _, other := range old.fields() {
		if !slices.ContainsFunc(f.fields, func(inner field) bool { return inner.key == other.name() }) {
			mapping.Content = append(mapping.Content, textNode(other.name()), other.expanded())
		}
	}
	if len(mapping.Content) == 0 {
		return nil
	}
	return mapping
}

// unwantedlyMerged reports whether "<<" brings in a key that is to be absent, which
// only writing the whole mapping out can undo.
func (f field) unwantedlyMerged(old value) bool {
	return slices.ContainsFunc(f.fields, func(inner field) bool {
		there := old.get(inner.key)
		return there.merged && inner.over(there) == nil
	})
}

// encode writes a key and its value as whole lines.
func encode(key string, node *yaml.Node, indent int) (string, error) {
	var text, indented strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(indentStep)
	if err := encoder.Encode(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{textNode(key), node}}); err != nil {
		return "", fmt.Errorf("writing %s as YAML: %w", key, err)
	}
	for line := range strings.Lines(text.String()) {
		indented.WriteString(strings.Repeat(" ", indent) + line)
	}
	return indented.String(), nil
}
