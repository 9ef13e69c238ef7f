package xmlread

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"bt_executor/internal/bt"
)

const space = " \t\n\v\f"

var (
	newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// reference matches after an & that does not stand for itself.
	reference = regexp.MustCompile(`^(?:amp|lt|gt|quot|apos|#\d+|#x[[:xdigit:]]+);`)
	// afterValue is what may follow a value's closing quote.
	afterValue = regexp.MustCompile(`^([[:space:]]|/?>)`)
)

// aside is something that starts with "<" and is no tag. tinyxml2 takes whatever comes before its end.
type aside struct{ start, end, what string }

var asides = []aside{
	{"<!--", "-->", "comment"}, {"<![CDATA[", "]]>", "CDATA section"}, {"<!", ">", "<! declaration"}, {"<?", "?>", "<? declaration"},
}

// escaper copies a file's tags, on the lines where they stand, and escapes their values. No tree needs the rest.
type escaper struct {
	rest  string
	line  int // where rest starts
	out   strings.Builder
	names []bt.Attr // of each tag and each attribute
	items int       // elements and attributes, and tags that close nothing
	spare int       // closing tags that may still come
}

// escape returns text as strict XML, and its names with their lines. encoding/xml tells no attribute's line, and refuses many letters.
func escape(text string) (strict string, names []bt.Attr, err error) {
	e := escaper{rest: newlines.Replace(strings.TrimRight(text, "\x00")), line: 1}
	if at := strings.IndexByte(e.rest, 0); at >= 0 {
		return "", nil, errorf(e.lineOf(at), "a NUL byte: the file is binary, UTF-32, or UTF-16 with no byte-order mark; save it as UTF-8")
	}
	e.out.Grow(len(text))
	e.names = make([]bt.Attr, 0, min(strings.Count(text, "<")+strings.Count(text, "="), MaxItems))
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
	if stray := strings.TrimSpace(e.rest); stray != "" && e.items > 0 {
		return "", nil, errorf(e.lineOf(strings.Index(e.rest, stray)), "stray text %.40q after the last element; remove it, or put it in a comment", stray)
	}
	return e.out.String(), e.names, nil
}

// tag copies the tag that rest starts with.
func (e *escaper) tag() error {
	tag, line := e.rest, e.line
	e.skip(len(tag) - len(strings.TrimLeft(tag[1:], space)))
	e.out.WriteByte('<')
	name, closing := strings.CutPrefix(e.rest, "/")
	name = name[:max(0, strings.IndexAny(name, space+"/>"))]
	if e.names = append(e.names, bt.Attr{Name: name, Line: line}); !closing {
		e.items, e.spare = e.items+1, e.spare+1
	} else if e.spare--; e.spare < 0 {
		e.items, e.spare = e.items+1, 0
	}
	for ; e.items <= MaxItems; e.items++ {
		switch at := strings.IndexAny(e.rest, "=<>"); {
		case at < 0 || e.rest[at] == '<':
			return errorf(line, `the tag that starts %.20q has no closing ">"`, tag)
		case strings.IndexAny(name, "!?") == 0:
			return errorf(line, `remove the space after the "<" of %.20q`, tag)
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
	e.names = append(e.names, bt.Attr{Name: name, Line: line})
	e.copyNames(len(e.rest) - len(quoted) + 1)
	if e.copyValue(len(value) + 1); e.out.Len() > MaxSize {
		return errorf(line, "with each bare & and < spelled out, the file is larger than the limit of %d MiB", MaxSize>>20)
	}
	return nil
}

// copyValue escapes each < and & that stands for itself in the next n bytes. It gives up past the limit on a file.
func (e *escaper) copyValue(n int) {
	value := e.take(n)
	for at := strings.IndexAny(value, "&<"); at >= 0 && e.out.Len() <= MaxSize; at = strings.IndexAny(value, "&<") {
		e.out.WriteString(value[:at])
		switch sign, rest := value[at], value[at+1:]; {
		case sign == '<':
			e.out.WriteString("&lt;")
		case strings.IndexByte("algq#", rest[0]) >= 0 && reference.MatchString(rest): // rest has at least the closing quote
			e.out.WriteByte('&')
		default:
			e.out.WriteString("&amp;")
		}
		value = value[at+1:]
	}
	e.out.WriteString(value)
}

// copyNames gives the parser a placeholder for each colon, and for all beyond ASCII but what only passes for a space or a quote.
func (e *escaper) copyNames(n int) {
	for _, r := range e.take(n) {
		if r == '\v' || r == '\f' {
			r = ' '
		} else if r == ':' || r >= utf8.RuneSelf && !unicode.IsSpace(r) && !strings.ContainsRune("“”„‘’\u200B\uFEFF", r) {
			r = '_'
		}
		e.out.WriteRune(r)
	}
}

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
