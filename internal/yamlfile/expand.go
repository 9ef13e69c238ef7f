package yamlfile

import (
	"cmp"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// Expand puts its value in the place of each alias in YAML that is from no file, within the limits of a file.
// Its error continues a sentence about that YAML.
func Expand(document *yaml.Node) error {
	if size := new(expansion); !size.resolve(document, 0, 0) {
		return fmt.Errorf("%s, with its aliases expanded", size.excess)
	}
	return nil
}

// expansion is how much has been read so far, with each alias counted as its value.
type expansion struct {
	values, text int

	excess string // the limit that was passed
	line   int    // where; for something that an alias repeats, the line of the alias
}

// resolve puts its value in the place of each alias, and reports whether n is within the limits.
// above is the length of the keys that lead to n.
func (x *expansion) resolve(n *yaml.Node, depth, above int) bool {
	x.values, x.text, x.line = x.values+len(n.Content), x.text+above+len(n.Value), n.Line
	switch {
	case depth > maxDepth:
		x.excess = fmt.Sprintf("nests deeper than %d levels, which is the limit", maxDepth)
	case x.values > maxValues:
		x.excess = fmt.Sprintf("holds more than %d values, which is the limit", maxValues)
	case x.text > maxText:
		x.excess = fmt.Sprintf("holds more than %d MiB of text, which is the limit; each value counts with the keys above it", maxText>>20)
	}
	for i := 0; i < len(n.Content) && x.excess == ""; i++ {
		child, keys := n.Content[i], above
		if n.Kind == yaml.MappingNode && i%2 == 0 {
			keys = 0
		} else if n.Kind == yaml.MappingNode {
			keys += len(n.Content[i-1].Value)
		}
		if n.Content[i] = cmp.Or(child.Alias, child); !x.resolve(n.Content[i], depth+1, keys) {
			x.line = max(x.line, child.Line)
		}
	}
	return x.excess == ""
}
