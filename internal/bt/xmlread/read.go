// Package xmlread turns the bytes of a tree file into its elements, with their lines.
//
// BehaviorTree.CPP reads XML with tinyxml2, which allows things that encoding/xml refuses, and real
// trees rely on them. So the text is escaped before it is parsed. Of the project it imports only bt.
package xmlread

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bt_executor/internal/bt"
)

// Limits on one file, far above real use.
const (
	MaxSize  = 64 << 20  // bytes
	MaxDepth = 1000      // elements within each other
	MaxItems = 2_000_000 // elements and attributes together
)

var declaration = regexp.MustCompile(`<\?xml\s[^>]*encoding\s*=\s*["']([\w.:-]+)`)

// Error says why a file was refused. The caller adds the file's name.
type Error struct {
	Line int // from 1
	Msg  string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Msg) }

func errorf(line int, format string, args ...any) error {
	return &Error{line, fmt.Sprintf(format, args...)}
}

// Element is an XML element without its text. There are no namespaces: a name keeps its colons.
type Element struct {
	Tag  string
	Line int
	bt.Attrs
	Children []*Element
}

// Read returns the elements at the top of a file, at least one. Its error is an *Error.
// As in BehaviorTree.CPP, UTF-8 is read as that whatever it declares. Other files go by their byte-order mark or declaration.
func Read(data []byte) ([]*Element, error) {
	if len(data) > MaxSize {
		return nil, errorf(1, "the file is larger than the limit of %d MiB", MaxSize>>20)
	}
	decoder := transform.Transformer(transform.Nop)
	if label := declaration.FindSubmatch(data[:min(len(data), 16<<10)]); label != nil && !utf8.Valid(data) {
		if declared, err := htmlindex.Get(string(label[1])); err == nil && declared != unicode.UTF8 {
			decoder = declared.NewDecoder()
		}
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(decoder), data)
	if err != nil {
		return nil, errorf(1, "%v", err)
	}
	strict, names, err := escape(string(text))
	if err != nil {
		return nil, err
	}
	return parse(strict, names)
}

func parse(strict string, names []bt.Attr) ([]*Element, error) {
	decoder := xml.NewDecoder(strings.NewReader(strict))
	open := []*Element{{}} // the file, then what is not yet closed
	var surplus error      // tinyxml2 stops at a tag that closes nothing, which is harmless only if no element follows
	for {
		start := decoder.InputOffset()
		token, err := decoder.RawToken()
		parent := open[len(open)-1]
		if broken, ok := errors.AsType[*xml.SyntaxError](err); ok {
			near, _, _ := strings.Cut(strict[max(start, decoder.InputOffset()-40):], "\n")
			return nil, errorf(broken.Line, "broken XML: %.120s, near %.60q", broken.Msg, near)
		} else if err != nil { // the end, since a string cannot fail to be read and has no declaration left
			break
		}
		switch t := token.(type) {
		case xml.StartElement:
			e := &Element{Tag: names[0].Name, Line: names[0].Line, Attrs: slices.Clip(names[1 : 1+len(t.Attr)])}
			for i, a := range t.Attr {
				e.Attrs[i].Value = a.Value
			}
			if names = names[1+len(t.Attr):]; len(open) > MaxDepth {
				return nil, errorf(e.Line, "elements nest more than %d deep, which is the limit", MaxDepth)
			}
			if err := cmp.Or(surplus, e.checkDuplicates()); err != nil {
				return nil, err
			}
			parent.Children, open = append(parent.Children, e), append(open, e)
		case xml.EndElement:
			name, line := parent.Tag, 0
			if decoder.InputOffset() > start { // or else it ends an <empty/> tag
				name, line, names = names[0].Name, names[0].Line, names[1:]
			}
			switch {
			case name == parent.Tag:
				open = open[:len(open)-1]
			case len(open) > 1:
				return nil, errorf(line, `mismatched tag: </%.80s> comes while <%.80s> of line %d is still open; close that with </%.80[2]s> or "/>"`,
					name, parent.Tag, parent.Line)
			case surplus == nil:
				surplus = errorf(line, "</%.80s> closes nothing: no element is open here", name)
			}
		}
	}
	if last := open[len(open)-1]; len(open) > 1 {
		return nil, errorf(last.Line, "<%.80s> is never closed; the file ends without </%.80[1]s>", last.Tag)
	} else if last.Children == nil {
		return nil, cmp.Or(surplus, errorf(1, "the file has no XML element"))
	}
	return open[0].Children, nil
}

func (e *Element) checkDuplicates() error {
	sorted := append(make([]bt.Attr, 0, 8), e.Attrs...) // on the stack, as a rule
	slices.SortFunc(sorted, func(a, b bt.Attr) int { return strings.Compare(a.Name, b.Name) })
	for i := 1; i < len(sorted); i++ {
		if a, b := sorted[i-1], sorted[i]; a.Name == b.Name {
			return errorf(max(a.Line, b.Line), "duplicate attribute %.80q in <%.80s>; remove one of them", a.Name, e.Tag)
		}
	}
	return nil
}
