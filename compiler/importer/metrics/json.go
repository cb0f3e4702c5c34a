package metrics

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/datus/datus/compiler/source/yamltree"
	"github.com/datus/datus/schema"
)

// maxJSONValues bounds what is kept of a JSON file: about 50,000 metrics.
const maxJSONValues = 2_000_000

func (r *reader) readJSON() {
	if strings.TrimSpace(r.file.Text) == "" {
		return
	}
	wanted := append(sections(), "version", "description", "ai_context", "relationships", "custom_extensions")
	root, err := decodeJSON(r.file.Text, schema.Position{File: r.file.Name, Line: 1}, func(key string) bool {
		return slices.Contains(wanted, key)
	})
	if err != nil {
		r.problems = append(r.problems, schema.Diagnose(err)...)
	} else if root != nil {
		r.readRoot(root)
	}
}

// decodeJSON builds the nodes that YAML would give, for the top-level keys that
// are wanted. The rest, which is nearly all of a manifest, is only checked.
func decodeJSON(text string, start schema.Position, wanted func(key string) bool) (*yaml.Node, error) {
	stream := jsonStream{Decoder: json.NewDecoder(strings.NewReader(text)), text: text, position: start, wanted: wanted}
	stream.UseNumber()
	root, err := stream.value(0)
	if _, refused := errors.AsType[schema.Diagnostic](err); refused {
		return nil, err
	}
	if err == nil {
		if _, err := stream.Token(); errors.Is(err, io.EOF) {
			return root, nil
		}
	}
	return nil, jsonProblem(text, start)
}

// jsonProblem scans broken JSON again, because a Decoder that has handed out
// tokens no longer knows the offset of an error.
func jsonProblem(text string, at schema.Position) schema.Diagnostic {
	err := json.Unmarshal([]byte(text), &discard{})
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		at.Line += strings.Count(text[:max(syntax.Offset-1, 0)], "\n")
	}
	return schema.Errorf(schema.CodeSyntax, at, "broken JSON: %v", err).
		WithDetail("Mend it, or run the program that writes it again.")
}

// discard takes any JSON value and keeps nothing.
type discard struct{}

func (*discard) UnmarshalJSON([]byte) error { return nil }

type jsonStream struct {
	*json.Decoder
	text     string
	wanted   func(key string) bool
	offset   int
	position schema.Position // of offset
	values   int
}

func (s *jsonStream) here() schema.Position {
	offset := int(s.InputOffset())
	s.position.Line += strings.Count(s.text[s.offset:offset], "\n")
	s.offset = offset
	return s.position
}

// value reads the next value. It gives nil for null.
func (s *jsonStream) value(depth int) (*yaml.Node, error) {
	token, err := s.Token()
	if err != nil || token == nil {
		return nil, err
	}
	if s.values++; s.values > maxJSONValues {
		return nil, schema.Errorf(schema.CodeLimit, s.here(), "the definitions hold more than %d JSON values", maxJSONValues).
			WithDetail("Split them into several files.")
	}
	if depth > yamltree.MaxNesting {
		return nil, yamltree.TooDeep(s.here())
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: s.here().Line}
	switch token {
	case json.Delim('{'):
		node.Kind = yaml.MappingNode
		return node, s.each(func() error { return s.member(node, depth) })
	case json.Delim('['):
		node.Kind = yaml.SequenceNode
		return node, s.each(func() error {
			item, err := s.value(depth + 1)
			if item != nil {
				node.Content = append(node.Content, item)
			}
			return err
		})
	}
	node.Value = fmt.Sprint(token)
	return node, nil
}

// each calls read until the open object or array ends, and closes it.
func (s *jsonStream) each(read func() error) error {
	for s.More() {
		if err := read(); err != nil {
			return err
		}
	}
	_, err := s.Token()
	return err
}

func (s *jsonStream) member(object *yaml.Node, depth int) error {
	token, err := s.Token()
	if err != nil {
		return err
	}
	key, _ := token.(string)
	switch {
	case depth == 0 && !s.wanted(key):
		return s.skip()
	case depth > 0 && isBookkeeping(key):
		return s.Decode(&discard{})
	}
	value, err := s.value(depth + 1)
	if value != nil {
		object.Content = append(object.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key, Line: value.Line}, value)
	}
	return err
}

// isBookkeeping reports the bulky keys that dbt adds to each definition.
func isBookkeeping(key string) bool {
	return slices.Contains([]string{"depends_on", "fqn", "input_measures", "metadata", "refs", "unrendered_config"}, key)
}

// skip passes over a value one member at a time, since the Decoder holds all
// that it is asked for at once in memory.
func (s *jsonStream) skip() error {
	token, err := s.Token()
	if _, opens := token.(json.Delim); !opens {
		return err
	}
	return s.each(func() error {
		if token == json.Delim('{') {
			if _, err := s.Token(); err != nil {
				return err
			}
		}
		return s.Decode(&discard{})
	})
}
