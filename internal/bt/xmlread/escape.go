package xmlread

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	space = " \t\n"
	// colon stands for one in a name, such as my::Node, which the parser would take for a namespace.
	// It is a letter that Unicode has given up for another.
	colon = "\u1FBE"
)

var (
	newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// operators escapes each < and each & that does not start a reference.
	operators = strings.NewReplacer(
		"&amp;", "&amp;", "&lt;", "&lt;", "&gt;", "&gt;", "&quot;", "&quot;", "&apos;", "&apos;", "&#", "&#", "&", "&amp;", "<", "&lt;")
	// afterValue is what may follow a value's closing quote.
	afterValue = regexp.MustCompile(`^(\s|/?>)`)
)

// aside is something that starts with "<" and is no tag. tinyxml2 takes whatever comes before its end.
type aside struct{ start, end, what string }

var asides = []aside{
	{"<!--", "-->", "comment"}, {"<![CDATA[", "]]>", "CDATA section"}, {"<!", ">", "<! declaration"}, {"<?", "?>", "<? declaration"},
}

// escaper copies a file's tags, on the lines where they stand, and escapes their values. No tree needs the rest.
type escaper struct {
	rest      string
	line      int // where rest starts
	out       strings.Builder
	attrLines []int
	elements  int
}

// escape returns text as strict XML, and the line of each attribute, which encoding/xml does not tell.
func escape(text string) (strict string, attrLines []int, err error) {
	e := escaper{rest: newlines.Replace(strings.TrimRight(text, "\x00")), line: 1}
	if at := strings.IndexByte(e.rest, 0); at >= 0 {
		return "", nil, errorf(e.lineOf(at), "a NUL byte: the file is binary, UTF-32, or UTF-16 with no byte-order mark; save it as UTF-8")
	}
	e.out.Grow(len(text))
	for at := strings.IndexByte(e.rest, '<'); at >= 0; at = strings.IndexByte(e.rest, '<') {
		e.skip(at)
		if i := slices.IndexFunc(asides, func(a aside) bool { return strings.HasPrefix(e.rest, a.start) }); i >= 0 {
			a := asides[i]
			body, _, closed := strings.Cut(e.rest[len(a.start):], a.end)
			if !closed {
				return "", nil, errorf(e.line, "this %s has no closing %s", a.what, a.end)
			}
			e.skip(len(a.start) + len(body) + len(a.end))
		} else if err := e.tag(); err != nil {
			return "", nil, err
		}
	}
	if stray := strings.TrimSpace(e.rest); stray != "" && e.elements > 0 {
		return "", nil, errorf(e.lineOf(strings.Index(e.rest, stray)), "stray text %.40q after the last element; remove it, or put it in a comment", stray)
	}
	return e.out.String(), e.attrLines, nil
}

// tag copies the tag that rest starts with.
func (e *escaper) tag() error {
	tag, line := e.rest, e.line
	e.out.WriteByte('<')
	if e.rest = strings.TrimLeft(e.rest[1:], " \t"); !strings.HasPrefix(e.rest, "/") {
		e.elements++
	}
	for e.elements+len(e.attrLines) <= MaxItems {
		switch at := strings.IndexAny(e.rest, "=<>"); {
		case at < 0 || e.rest[at] == '<':
			return errorf(line, `the tag that starts %.20q has no closing ">"`, tag)
		case e.rest[at] == '=':
			if err := e.attribute(at); err != nil {
				return err
			}
		default:
			e.copyNames(at + 1)
			if tag = tag[:len(tag)-len(e.rest)]; !utf8.ValidString(tag) {
				return errorf(line, "this tag is not valid UTF-8; save the file in that encoding, whichever it declares")
			}
			return nil
		}
	}
	return errorf(line, "the file has more than %d elements and attributes, which is the limit", MaxItems)
}

// attribute copies up to the end of the value whose "=" is at rest[equals].
func (e *escaper) attribute(equals int) error {
	name := strings.TrimRight(e.rest[:equals], space)
	line := e.lineOf(len(name))
	name = name[strings.LastIndexAny(name, space)+1:]
	quoted := strings.TrimLeft(e.rest[equals+1:], space)
	if quoted == "" || quoted[0] != '"' && quoted[0] != '\'' {
		return errorf(line, `the value of %.80q must be in straight quotes ("..."), found %.20q`, name, quoted)
	}
	value, after, closed := strings.Cut(quoted[1:], quoted[:1])
	if !closed || strings.HasSuffix(value, "=") && !afterValue.MatchString(after) { // it ran on to the next value's quote
		return errorf(line, "the value of %.80q has no closing straight quote", name)
	}
	e.attrLines = append(e.attrLines, line)
	e.copyNames(len(e.rest) - len(quoted) + 1)
	_, _ = operators.WriteString(&e.out, e.take(len(value)+1)) // a Builder takes every write
	return nil
}

func (e *escaper) copyNames(n int) { e.out.WriteString(strings.ReplaceAll(e.take(n), ":", colon)) }

func withColons(escaped string) string { return strings.ReplaceAll(escaped, colon, ":") }

// skip leaves out all but the line breaks of the next n bytes.
func (e *escaper) skip(n int) {
	for range strings.Count(e.take(n), "\n") {
		e.out.WriteByte('\n')
	}
}

func (e *escaper) take(n int) (taken string) {
	taken, e.rest, e.line = e.rest[:n], e.rest[n:], e.lineOf(n)
	return taken
}

func (e *escaper) lineOf(at int) int { return e.line + strings.Count(e.rest[:at], "\n") }
