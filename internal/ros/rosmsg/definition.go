package rosmsg

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"bt_executor/internal/literal"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bt_executor/internal/spelling"
)

var (
	fieldName  = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)
	memberLine = regexp.MustCompile(`^(\S+)\s+([^\s=]+)\s*(=?)\s*(.*)$`)
	typeSpec   = regexp.MustCompile(`^([A-Za-z][\w/]*)(?:<=(\d+))?(\[(?:(<=)?(\d+))?\])?$`)

	// ROS 2 still takes these ROS 1 names.
	typeAliases = map[string]string{"time": timeType, "duration": durationType}
)

// section is one message of a definition file, before its references are resolved.
type section struct {
	typ  *Type
	refs []reference
	seen map[string]bool
}

type reference struct {
	field *Field
	name  string
	line  int
}

func newSection() *section { return &section{typ: new(Type), seen: map[string]bool{}} }

// parseDefinition reads a file that should have want sections. Errors start with origin.
func parseDefinition(origin, text string, want int) ([]*section, error) {
	if len(text) > maxText {
		return nil, fmt.Errorf("%s: the definition is over the limit of %d bytes", origin, maxText)
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", origin, err)
	}
	sections := []*section{newSection()}
	for i, line := range strings.Split(lineEnds.Replace(text), "\n") {
		// Like ROS, this cuts at a # inside quotes too: peers have the cut default.
		line, _, _ = strings.Cut(line, "#")
		switch line = strings.TrimSpace(line); {
		case line == "":
		case line == "---" && len(sections) == want:
			return nil, fmt.Errorf("%s:%d: one --- too many; %s", origin, i+1, separatorRule)
		case line == "---":
			sections = append(sections, newSection())
		default:
			if err := sections[len(sections)-1].add(line, i+1); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", origin, i+1, err)
			}
		}
	}
	if len(sections) < want {
		return nil, fmt.Errorf("%s: a --- line is missing; %s", origin, separatorRule)
	}
	return sections, nil
}

const separatorRule = "a message has none, a service one and an action two"

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// add reads a field or a constant.
func (s *section) add(line string, number int) error {
	parts := memberLine.FindStringSubmatch(line)
	if parts == nil {
		return mismatch("a type and a name", line)
	}
	name, isConstant, value := parts[2], parts[3] != "", parts[4]
	switch {
	case !fieldName.MatchString(name):
		return fmt.Errorf("%s is not a name: use a letter, then letters, digits and underscores", quote(name))
	case s.seen[name]:
		return fmt.Errorf("%s is declared twice", quote(name))
	case len(s.seen) == maxFields:
		return fmt.Errorf("a message may have at most %d fields and constants", maxFields)
	}
	s.seen[name] = true
	f, ref, err := parseFieldType(parts[1])
	if err != nil {
		return err
	}
	f.Name, f.owner = name, s.typ
	if f.Shape != Single {
		f.elem = &Field{Name: name, Kind: f.Kind, MaxText: f.MaxText, owner: s.typ}
	}
	if isConstant && (ref != "" || f.Shape != Single) {
		return fmt.Errorf("constant %s must be a single bool, number or string, not a %s", name, parts[1])
	}
	if isConstant || value != "" {
		if f.preset, err = f.parseDefault(value); err != nil {
			return inField(name, err)
		}
	}
	if isConstant {
		s.typ.Constants = append(s.typ.Constants, Constant{name, f.preset})
		return nil
	}
	s.typ.Fields = append(s.typ.Fields, f)
	if ref != "" {
		s.refs = append(s.refs, reference{f, ref, number})
	}
	return nil
}

// parseFieldType also returns the name of the message that spec refers to, if any.
func parseFieldType(spec string) (f *Field, ref string, err error) {
	parts := typeSpec.FindStringSubmatch(spec)
	if parts == nil {
		return nil, "", mismatch("a type such as int32, string<=8, float64[3] or pkg/Type[]", spec)
	}
	base, textBound, brackets, bounded, length := parts[1], parts[2], parts[3], parts[4] != "", parts[5]
	f = &Field{Kind: KindMessage}
	if i := slices.Index(kindNames[:KindMessage], base); i >= 0 {
		f.Kind = Kind(i)
	} else if ref = cmp.Or(typeAliases[base], base); !strings.Contains(ref, "/") && ref[0] >= 'a' {
		return nil, "", fmt.Errorf("unknown type %s%s", quote(ref), spelling.DidYouMean(ref, kindNames[:KindMessage]))
	}
	if textBound != "" && !f.Kind.IsText() {
		return nil, "", fmt.Errorf("only a string can have a bound; a bounded array is %s[<=%s]", base, textBound)
	}
	if brackets != "" {
		f.Shape = Sequence
	}
	if length != "" && !bounded {
		f.Shape = Fixed
	}
	if f.MaxText, err = parseSize(textBound); err == nil {
		f.Len, err = parseSize(length)
	}
	return f, ref, err
}

func parseSize(digits string) (int, error) {
	if digits == "" {
		return 0, nil
	}
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil || n == 0 {
		return 0, fmt.Errorf("size %s is not between 1 and %d", quote(digits), math.MaxInt32)
	}
	return int(n), nil
}

// parseDefault reads a value in the syntax of definitions, which is not YAML.
func (f *Field) parseDefault(text string) (any, error) {
	switch {
	case f.Kind == KindMessage:
		return nil, errors.New("a nested message cannot have a default")
	case f.Shape == Single && f.Kind.IsText():
		text, _ = literal.Unquote(text)
		return f.scalar(text)
	case f.Shape == Single:
		return f.parseScalar(text)
	case text[0] != '[' || text[len(text)-1] != ']':
		return nil, mismatch("an array such as [1, 2]", text)
	}
	items := literal.Split(text[1:len(text)-1], ',')
	values := make([]any, len(items))
	for i, item := range items {
		var err error
		if values[i], err = f.elem.parseDefault(item); err != nil {
			return nil, inElement(i, err)
		}
	}
	return primitives[f.Kind].collect(values), f.checkLen(len(values))
}
