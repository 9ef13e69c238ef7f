package script

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type token struct {
	op     op
	offset int
	text   string
	value  Value // of a literal
}

// lexer cuts a script into tokens.
type lexer struct {
	src string
	pos int
}

func (l *lexer) next() (token, error) {
	l.skip(func(r rune) bool { return strings.ContainsRune(" \t\r\n", r) })
	t := token{offset: l.pos, op: opLiteral}
	var err error
	switch r := l.peek(0); {
	case l.pos == len(l.src):
		t.op = opEnd
	case r == '\'':
		t.value, err = l.quoted()
	case isDigit(r):
		t.value, err = l.number()
	case r == '@' || isLetter(r):
		t.op = opName
		l.name()
	case r == '.' && isLetter(l.peek(1)):
		t.op = opField
		l.name()
	default:
		t.op, err = l.symbol()
	}
	t.text = l.src[t.offset:l.pos]
	if t.text == "true" || t.text == "false" {
		t.op, t.value = opLiteral, truthValue(t.text == "true")
	}
	return t, err
}

// peek returns the character that starts ahead bytes on.
func (l *lexer) peek(ahead int) rune {
	r, _ := utf8.DecodeRuneInString(l.src[min(l.pos+ahead, len(l.src)):])
	return r
}

// skip passes over the characters of a class, and reports whether there were any.
func (l *lexer) skip(class func(rune) bool) bool {
	start := l.pos
	l.pos = len(l.src) - len(strings.TrimLeftFunc(l.src[start:], class))
	return l.pos > start
}

// take passes over one of the ASCII characters in set, if it comes next.
func (l *lexer) take(set string) bool {
	found := strings.ContainsRune(set, l.peek(0))
	if found {
		l.pos++
	}
	return found
}

func (l *lexer) quoted() (Value, error) {
	text, _, closed := strings.Cut(l.src[l.pos+1:], "'")
	if !closed {
		return Value{}, errorAt(l.src, l.pos, "the string has no closing '")
	}
	l.pos += len(text) + 2
	return StringValue(text), nil
}

func (l *lexer) number() (Value, error) {
	start := l.pos
	hex := l.peek(0) == '0' && unicode.ToLower(l.peek(1)) == 'x'
	var valid bool
	if hex {
		l.pos += 2
		valid = l.skip(isHexDigit) && l.peek(0) != '.'
	} else {
		valid = l.decimal()
	}
	if !valid || isLetter(l.peek(0)) || l.peek(0) == '@' {
		l.skip(func(r rune) bool { return isNamePart(r) || r == '.' })
		return Value{}, errorAt(l.src, start, "%.40q is not a number; numbers look like 12, 0.5, 1e3 or 0x1F", l.src[start:l.pos])
	}
	number, ok := spelledNumber(l.src[start:l.pos])
	if !ok {
		return Value{}, errorAt(l.src, start, "the number is too large")
	}
	return number, nil
}

// decimal passes over a decimal number, and reports whether it was complete.
func (l *lexer) decimal() bool {
	l.skip(isDigit)
	if l.peek(1) != '.' && l.take(".") && !l.skip(isDigit) {
		return false
	}
	if l.take("eE") {
		l.take("+-")
		return l.skip(isDigit)
	}
	return true
}

func (l *lexer) name() {
	l.take("@.")
	l.skip(isNamePart)
}

// symbol takes the longest operator that comes next.
func (l *lexer) symbol() (op, error) {
	best := opEnd
	for o := range opCount {
		if text := operators[o].text; len(text) > len(operators[best].text) && strings.HasPrefix(l.src[l.pos:], text) {
			best = o
		}
	}
	if best == opEnd {
		return best, errorAt(l.src, l.pos, "unexpected character %q%s", l.peek(0), adviceOn(l.peek(0)))
	}
	l.pos += len(operators[best].text)
	return best, nil
}

func adviceOn(r rune) string {
	switch r {
	case '"', '‘', '’', '“', '”', '`':
		return "; a string goes in straight single quotes"
	case '{', '}', '$':
		return "; a script names a blackboard entry without braces"
	case '.':
		return "; a fraction is written like 0.5, a field like pose.x, and an item like list[0]"
	}
	return ""
}

func isDigit(r rune) bool    { return r >= '0' && r <= '9' }
func isHexDigit(r rune) bool { return unicode.Is(unicode.ASCII_Hex_Digit, r) }
func isLetter(r rune) bool   { return r == '_' || unicode.IsLetter(r) }
func isNamePart(r rune) bool { return isLetter(r) || isDigit(r) || unicode.IsMark(r) }
