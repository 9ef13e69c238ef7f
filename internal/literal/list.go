package literal

import (
	"fmt"
	"strings"
)

// ParseList reads a list whose items may be anything; see [Parse] for what an item is.
// It is [a, b], or is cut at each |, or between Nav2's poses, or else at each ;. So 1;0;0|2;3;0 has two items,
// 1;0;0| has one, and 1;0;0 three. Blank text has none.
func ParseList(text string) ([]any, error) { return parseList(text, false) }

// ParsePoseList is ParseList for a reader that knows the items to be poses: to it, 1;0;0 is one item.
func ParsePoseList(text string) ([]any, error) { return parseList(text, true) }

func parseList(text string, poses bool) (items []any, err error) {
	if IsList(text) || isJSON(text) || len(text) > MaxSize {
		return ParseFlatList(text)
	}
	parts := Split(text, '|')
	barred := len(parts) != 1 || parts[0] != strings.TrimSpace(text)
	for _, part := range parts {
		var found []any
		switch inner := nav2Poses(part); {
		case part == "":
		case inner != nil:
			found = inner
		case !barred && (!poses || part[0] == '{'):
			found, err = ParseFlatList(part)
		default:
			found = []any{textItem(part)}
		}
		if err != nil {
			return nil, err
		}
		items = append(items, found...)
	}
	return items, nil
}

// ParseFlatList reads [a, b] or a;b, for a reader that knows the items to have no ; of their own. To it, | is a letter.
func ParseFlatList(text string) ([]any, error) {
	if IsList(text) || isJSON(text) || len(text) > MaxSize {
		v, err := Parse(text)
		if items, ok := v.([]any); ok || err != nil {
			return items, err
		} else if _, ok := v.(Record); ok {
			return []any{v}, nil
		}
		return nil, fmt.Errorf("%.60q is not a list; write it like [a, b]", text)
	}
	parts := Split(text, ';')
	items := make([]any, len(parts))
	for i, part := range parts {
		items[i] = textItem(part)
	}
	return items, nil
}

// IsList reports whether text starts like [a, b] or json:[1, 2].
func IsList(text string) bool { return strings.HasPrefix(trim(text), "[") }

func textItem(text string) any {
	if s, quoted := Unquote(text); quoted {
		return s
	}
	return Bare(text)
}

// Split cuts text at each sep that is outside quotes and braces, and trims
// the parts. A sep at the very end adds no part.
func Split(text string, sep byte) []string {
	var parts []string
	var quote byte
	start, depth, atValue := 0, 0, true
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case atValue && (c == '"' || c == '\''): // elsewhere it is an apostrophe
			quote = c
		case c == '{' && (atValue || depth > 0):
			depth++
		case c == '}' && depth > 0:
			depth--
		case c == sep && depth == 0:
			parts = append(parts, strings.TrimSpace(text[start:i]))
			start = i + 1
		}
		if c != ' ' && c != '\t' && c != '\n' && c != '\r' {
			atValue = c == sep || sep == '|' && c == ';' || depth > 0 && strings.IndexByte("{[,:", c) >= 0
		}
	}
	if last := strings.TrimSpace(text[start:]); last != "" {
		parts = append(parts, last)
	}
	return parts
}

// Unquote takes matching quotes off text. As in a .msg file, the only escape is
// a backslash before that quote.
func Unquote(text string) (string, bool) {
	if len(text) < 2 || text[0] != text[len(text)-1] || text[0] != '"' && text[0] != '\'' {
		return text, false
	}
	return strings.ReplaceAll(text[1:len(text)-1], `\`+text[:1], text[:1]), true
}
