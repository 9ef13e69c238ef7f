package literal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// MaxSize is the limit on the bytes of a list or a record.
const MaxSize = 1 << 20

// Bare is text that stood in a list or a record without quotes. Its reader decides whether it is a number,
// a bool, a pose, a constant's name or text: to YAML's own typing, a frame called no or 007 is not text.
// An item of a list with ; or | is Bare also if it spells a record.
type Bare string

// Record holds values by name.
type Record = map[string]any

// typeMember is where BehaviorTree.CPP's JSON names the C++ type.
const typeMember = "__type"

var recordStart = regexp.MustCompile(`^(?:"[^"]*"\s*:|'[^']*'\s*:|[\pL\pN_][\pL\pN_. -]*:(?:[^:]|$))`)

// IsRecord reports whether text starts like {x: 1}, {"x": 1} or json:{…}, and so unlike {key} or {ns::key}.
func IsRecord(text string) bool {
	const longestName = 256 // a pattern is slow on a long text, and this is asked of every key
	rest, braced := strings.CutPrefix(trim(text), "{")
	start := strings.TrimSpace(rest)
	start = start[:min(len(start), longestName)]
	return braced && (isJSON(text) || strings.Contains(start, ":") && recordStart.MatchString(start))
}

func isJSON(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), jsonPrefix) }

// Parse reads YAML, or JSON after json:. The value, and each within it, is a Record,
// a []any, a string if it was in quotes, a Bare if it was not, or nil if it is left out or JSON's null.
func Parse(text string) (any, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("a literal of %d bytes is over the limit of %d", len(text), MaxSize)
	}
	if isJSON(text) {
		return parseJSON(trim(text))
	}
	var doc yaml.Node
	dec := yaml.NewDecoder(strings.NewReader(text))
	err := dec.Decode(&doc)
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	if err == nil && !errors.Is(dec.Decode(new(yaml.Node)), io.EOF) {
		err = errMore
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %.60q (%w); write it like {a: 1, b: [2, 3]}, with a space after each colon", text, err)
	}
	return fromYAML(doc.Content[0])
}

var errMore = errors.New("there is more after the value")

func parseJSON(text string) (v any, err error) {
	dec := json.NewDecoder(strings.NewReader(text))
	dec.UseNumber()
	if err = dec.Decode(&v); err == nil && dec.InputOffset() < int64(len(text)) {
		err = errMore
	}
	if err != nil {
		return nil, fmt.Errorf(`cannot read %.60q as JSON (%w); after json: write it like {"a": 1, "b": [2, 3]}`, text, err)
	}
	return fromJSON(v), nil
}

func fromJSON(v any) any {
	switch v := v.(type) {
	case json.Number:
		return Bare(v)
	case bool:
		return Bare(strconv.FormatBool(v))
	case []any:
		for i := range v {
			v[i] = fromJSON(v[i])
		}
	case Record:
		delete(v, typeMember)
		for name := range v {
			v[name] = fromJSON(v[name])
		}
	}
	return v
}

func fromYAML(n *yaml.Node) (any, error) {
	switch {
	case n.Kind == yaml.AliasNode || n.Anchor != "" || n.Style&yaml.TaggedStyle != 0:
		return nil, errors.New("a literal cannot use YAML anchors or tags; put text that starts with *, & or ! in quotes")
	case n.Kind == yaml.MappingNode:
		return fromYAMLMapping(n)
	case n.Kind == yaml.SequenceNode:
		items := make([]any, len(n.Content))
		for i, child := range n.Content {
			var err error
			if items[i], err = fromYAML(child); err != nil {
				return nil, err
			}
		}
		return items, nil
	case n.Style != 0:
		return n.Value, nil
	case n.Value == "":
		return nil, nil
	}
	return Bare(n.Value), nil
}

func fromYAMLMapping(n *yaml.Node) (any, error) {
	m := Record{}
	for i := 0; i+1 < len(n.Content); i += 2 {
		name := n.Content[i].Value
		v, err := fromYAML(n.Content[i+1])
		if err != nil {
			return nil, err
		}
		if v == nil {
			// To YAML, {x:1} is the key "x:1". No field name has a colon, so it is not ambiguous.
			key, value, _ := strings.Cut(name, ":")
			if value == "" {
				return nil, fmt.Errorf("%.60q has no value; write each field as name: value", key)
			}
			name, v = key, textItem(value)
		}
		if _, twice := m[name]; twice {
			return nil, fmt.Errorf("%.60q is given twice", name)
		}
		m[name] = v
	}
	delete(m, typeMember)
	return m, nil
}
