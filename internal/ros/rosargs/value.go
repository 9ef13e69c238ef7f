package rosargs

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"bt_executor/internal/literal"
	"bt_executor/internal/ros/params"
	"bt_executor/internal/yamlfile"
)

// rcl keeps YAML 1.1's booleans, and reads numbers as C does: 010 is eight, 1e3 a double, 1_000 text.
var (
	trueWords   = strings.Fields("y Y yes Yes YES true True TRUE on On ON")
	falseWords  = strings.Fields("n N no No NO false False FALSE off Off OFF")
	integerForm = regexp.MustCompile(`^[-+]?(\d+|0[xX][[:xdigit:]]+)$`)
	dottedWord  = regexp.MustCompile(`^([-+]?)\.(inf|Inf|INF|nan|NaN|NAN)$`)
)

const textStyles = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle | yaml.LiteralStyle | yaml.FoldedStyle

// valueOf returns a parameter's value. Its error continues a sentence about the parameter.
func valueOf(n *yaml.Node) (any, error) {
	switch {
	case yamlfile.IsBlank(n):
		return nil, errors.New(`is empty: give it a value ("" is the empty string) or remove it`)
	case n.Kind == yaml.ScalarNode:
		return scalarOf(n), nil
	case n.Kind == yaml.SequenceNode: // whatever its tag: launch writes !!python/tuple
		return arrayOf(n.Content)
	}
	return nil, errors.New(`reads as a YAML mapping; to give it as text, quote it as "'...'"`)
}

func scalarOf(n *yaml.Node) any {
	text := n.Value
	switch {
	case n.Style&textStyles != 0, n.Style&yaml.TaggedStyle != 0 && n.Tag == "!!str", strings.Contains(text, "_"):
		return text
	case slices.Contains(trueWords, text):
		return true
	case slices.Contains(falseWords, text):
		return false
	}
	if integer, err := strconv.ParseInt(text, 0, 64); err == nil && integerForm.MatchString(text) {
		return integer
	}
	if double, err := strconv.ParseFloat(dottedWord.ReplaceAllString(text, "$1$2"), 64); err == nil {
		return double
	}
	return text
}

// spellingOf returns a number, or an array of them, as it is written, if that says more than its value: 0042, 3.10.
func spellingOf(n *yaml.Node, value any) any {
	switch value.(type) {
	case int64, float64:
		if _, err := literal.ParseNumber(n.Value); err == nil && n.Value[0] != '+' && n.Value != fmt.Sprint(value) {
			return literal.Bare(n.Value)
		}
	case []int64, []float64:
		items := make([]literal.Bare, len(n.Content))
		for i, item := range n.Content {
			items[i] = literal.Bare(item.Value)
		}
		if fmt.Sprint(items) != fmt.Sprint(value) {
			return items
		}
	}
	return nil
}

// arrayOf is kinder than rcl in two ways: integers may stand among doubles, and an array may be empty.
func arrayOf(items []*yaml.Node) (any, error) {
	bools, integers, doubles, texts := []bool{}, []int64{}, []float64{}, []string{}
	for i, item := range items {
		if item.Kind != yaml.ScalarNode || yamlfile.IsBlank(item) {
			return nil, fmt.Errorf("is an array whose item %d is not a plain value: ROS arrays hold only bools, numbers or strings", i+1)
		}
		value := scalarOf(item)
		switch v := value.(type) {
		case bool:
			bools = append(bools, v)
		case int64:
			integers, doubles = append(integers, v), append(doubles, float64(v))
		case float64:
			doubles = append(doubles, v)
		case string:
			texts = append(texts, v)
		}
		if max(len(bools), len(doubles), len(texts)) <= i {
			return nil, fmt.Errorf("is an array of mixed types: %.40q is of type %s, unlike the items before it; quote those that are text", item.Value, params.TypeOf(value))
		}
	}
	switch len(items) {
	case len(texts):
		return texts, nil
	case len(bools):
		return bools, nil
	case len(integers):
		return integers, nil
	}
	return doubles, nil
}
