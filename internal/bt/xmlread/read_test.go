package xmlread_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"bt_executor/internal/bt/xmlread"
)

// outline spells elements as tag[name=value](children).
func outline(elements []*xmlread.Element) string {
	var parts []string
	for _, e := range elements {
		part := e.Tag
		for _, a := range e.Attrs {
			part += "[" + a.Name + "=" + a.Value + "]"
		}
		if len(e.Children) > 0 {
			part += "(" + outline(e.Children) + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

var accepted = map[string]struct{ src, want string }{
	"bare operators":           {`<a if="x && y & z < 2 > 1"/>`, "a[if=x && y & z < 2 > 1]"},
	"references":               {`<a v="&lt;&amp;amp;&quot;&apos;&gt;&#233;&#x4e2d;&#13;"/>`, "a[v=<&amp;\"'>é中\r]"},
	"unknown references":       {`<a v="&nbsp;&amp &&lt;"/>`, "a[v=&nbsp;&amp &<]"},
	"either quote":             {`<a v='say "hi"' w="it's"/>`, `a[v=say "hi"][w=it's]`},
	"newlines in a value":      {"<a v=\"1;\r\n\t2;\r3\"/>", "a[v=1;\n\t2;\n3]"},
	"comments":                 {"<!----><a><!-- x -- <b/> ---><c/></a><!-- end -->", "a(c)"},
	"Latin-1 in a comment":     {"<!-- J\xfcrgen --><a v='é'/>", "a[v=é]"},
	"late declaration":         {"\n <!-- licence -->\n<?xml version=\"1.1\"?><?xml-model href=\"x\"?><a/>", "a"},
	"doctype":                  {"<!DOCTYPE a [\n<!ENTITY e \"x\">\n]>\n<a v=\"&e;\"/>", "a[v=&e;]"},
	"colons":                   {`<n:a xmlns:n="u" x:y:z="1" :k="2"><ns::B></ns::B></n:a>`, "n:a[xmlns:n=u][x:y:z=1][:k=2](ns::B)"},
	"names beyond ASCII":       {`<Größe 名前="値"></Größe>`, "Größe[名前=値]"},
	"any letter in a name":     {"<Șantier µ='1' ẞ='2' ሰላም='3' 🤖='4' \u1fbe:='5'><ț/></Șantier>", "Șantier[µ=1][ẞ=2][ሰላም=3][🤖=4][\u1fbe:=5](ț)"},
	"no reference after all":   {`<a v="R&#D &# &#; &#xZ; &#12"/>`, "a[v=R&#D &# &#; &#xZ; &#12]"},
	"any space in a tag":       {"<\na\fv\v=\f'1'\f/>", "a[v=1]"},
	"declared after a licence": {"<!--" + strings.Repeat("x", 2000) + "-->" + declared("ISO-8859-1", "\xe9"), "a[v=é]"},
	"loose spacing":            {"< a v = \"1\"w=\"2\"\n></a\n>", "a[v=1][w=2]"},
	"fragment":                 {"<a/>\n<b><c/></b>", "a b(c)"},
	"stray text":               {"flip flop\n<a>x & y<!-- -->]]><b/>\u00a0\u00a0</a>", "a(b)"},
	"CDATA":                    {"<a><![CDATA[<b> &lt;]]></a>", "a"},
	"closed twice":             {"<a></a>\n</a>\n", "a"},
	"padded with NUL":          {"<a/>\n\x00\x00", "a"},
	"UTF-8 declared Latin-1":   {declared("ISO-8859-1", "é"), "a[v=é]"},
	"Latin-1 in a text":        {"<a>J\xfcrgen</a>", "a"},
	"values like markup":       {`<a v="]]>" w="x=" x="<!--"/>`, "a[v=]]>][w=x=][x=<!--]"},
	"UTF-8 misdeclared":        {`<?xml version="1.0" encoding="UTF-16"?><a v="é"/>`, "a[v=é]"},
}

func TestAccepted(t *testing.T) {
	for name, c := range accepted {
		doc, err := xmlread.Read([]byte(c.src))
		if assert.NoError(t, err, name) {
			assert.Equal(t, c.want, outline(doc), name)
		}
	}
}

var refused = map[string]string{
	"":                           "line 1: the file has no XML element",
	"tree: yaml":                 "line 1: the file has no XML element",
	"<a>\n<b>\n</b>":             "line 1: <a> is never closed; the file ends without </a>",
	"<a>\n<b>\n</a>":             "line 3: mismatched tag: </a> comes while <b> of line 2 is still open; close that with </b>",
	"<a/>\n</a>\n<b/>":           "line 2: </a> closes nothing",
	"</a>":                       "line 1: </a> closes nothing",
	"<a></a/>":                   `line 1: broken XML: invalid characters between </a and >`,
	"<a x='1' y='2'\nx='1'/>":    `line 2: duplicate attribute "x" in <a>`,
	"<a\nx=1/>":                  `line 2: the value of "x" must be in straight quotes`,
	"<a x=“1”/>":                 `must be in straight quotes ("..."), found "“1”/>"`,
	"<a x=\"1”/>":                "has no closing straight quote",
	"<a\u00a0x='1'/>":            `near "<a\u00a0x='1'/>"`,
	"<a x/>":                     `attribute name without = in element, near "<a x/>"`,
	"<a x=\"1/>\n<b y=\"two\"/>": `line 1: the value of "x" has no closing straight quote`,
	"<a x='1'\n<b/>":             `line 1: the tag that starts "<a x='1'\n<b/>" has no closing ">"`,
	"<a>\n<b":                    `line 2: the tag that starts "<b" has no closing ">"`,
	"<a>\n<<<<<<< HEAD\n</a>":    `line 2: the tag that starts "<<<<<<< HEAD`,
	"<a/>\n<!-- x\n":             "line 2: this comment has no closing -->",
	"<a><![CDATA[":               "this CDATA section has no closing ]]>",
	"<?xml version='1.0'><a/>":   "has no closing ?>",
	"<a/>\n\n```\n":              "line 3: stray text \"```\" after the last element",
	"<a v='\n\xe9'/>":            "line 1: this tag is not valid UTF-8",
	"<a\xe9/>":                   "line 1: this tag is not valid UTF-8",
	"<\x00a\x00/\x00>\x00":       "UTF-16 with no byte-order mark",
	declared("UTF-8", "\xe9"):    "line 2: this tag is not valid UTF-8; save the file in that encoding",
	"<a v='\x1b[0m'/>":           "illegal character code U+001B",
	"< !x><a/>":                  `remove the space after the "<" of "< !x>`,
	"<é></è>":                    "mismatched tag: </è> comes while <é>",
	"<a “x='1'/>":                "invalid XML name: “x",
}

func declared(label, value string) string {
	return fmt.Sprintf("<?xml version='1.0' encoding='%s'?>\r\n<a v='%s'/>\r\n", label, value)
}

func TestRefused(t *testing.T) {
	for src, want := range refused {
		_, err := xmlread.Read([]byte(src))
		assert.ErrorContains(t, err, want, src)
	}
}

func TestEncodings(t *testing.T) {
	for _, c := range []struct {
		label, value string
		encoding     encoding.Encoding
	}{
		{"UTF-8", "Küche", unicode.UTF8BOM},
		{"UTF-16", "Küche 🤖", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)},
		{"UTF-8", "Küche", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)},
		{"ISO-8859-1", "Küche", charmap.ISO8859_1},
		{"windows-1251", "Кухня", charmap.Windows1251},
	} {
		data, err := c.encoding.NewEncoder().Bytes([]byte(declared(c.label, c.value)))
		require.NoError(t, err)
		doc, err := xmlread.Read(data)
		require.NoError(t, err, c.label)
		assert.Equal(t, "a[v="+c.value+"]", outline(doc))
		assert.Equal(t, 2, doc[0].Line)
	}
}

// lines lists those of the elements and their attributes, in the file's order.
func lines(elements []*xmlread.Element) (all []int) {
	for _, e := range elements {
		all = append(all, e.Line)
		for _, a := range e.Attrs {
			all = append(all, a.Line)
		}
		all = append(all, lines(e.Children)...)
	}
	return all
}

func TestLines(t *testing.T) {
	const src = "<!--\n-->\n<a z='1\n2'\n  é='3'>\n\n  stray\n  <b\n  k\n=\n''/><c/>\n</a>"
	for _, newline := range []string{"\n", "\r\n", "\r"} {
		top, err := xmlread.Read([]byte(strings.ReplaceAll(src, "\n", newline)))
		require.NoError(t, err)
		assert.Equal(t, []int{3, 3, 5, 8, 9, 11}, lines(top))
	}
}

func TestLimits(t *testing.T) {
	nested := func(depth int) []byte { return []byte(strings.Repeat("<a>", depth) + strings.Repeat("</a>", depth)) }
	_, err := xmlread.Read(nested(xmlread.MaxDepth))
	require.NoError(t, err)

	doc, err := xmlread.Read([]byte(strings.Repeat("<a/>\n", 100_000)))
	require.NoError(t, err)
	assert.Equal(t, 100_000, doc[99_999].Line)

	for want, data := range map[string][]byte{
		"more than 1000 deep":        nested(xmlread.MaxDepth + 1),
		"limit of 64 MiB":            make([]byte, xmlread.MaxSize+1),
		"more than 2000000 elements": []byte("<a " + strings.Repeat(`b=""`, xmlread.MaxItems+1)),
	} {
		_, err := xmlread.Read(data)
		assert.ErrorContains(t, err, want)
	}
}

// A refusal must have a line of the file, and what is read must have its lines in order.
func FuzzRead(f *testing.F) {
	for _, c := range accepted {
		f.Add([]byte(c.src))
	}
	for src := range refused {
		f.Add([]byte(src))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		top, err := xmlread.Read(data)
		if err != nil {
			var refusal *xmlread.Error
			require.ErrorAs(t, err, &refusal)
			require.True(t, refusal.Line >= 1 && refusal.Line <= len(data)+1, refusal)
			return
		}
		require.NotEmpty(t, top)
		require.IsNonDecreasing(t, append([]int{1}, lines(top)...))
	})
}

func TestWhatIsNoElementCountsTowardsTheLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("SKIPPED under -short: it reads files of many megabytes")
	}
	_, err := xmlread.Read([]byte("<a/>" + strings.Repeat("</a>", xmlread.MaxItems+1)))
	assert.ErrorContains(t, err, "more than 2000000 elements and attributes")
	_, err = xmlread.Read([]byte("\n<a b='" + strings.Repeat("&", xmlread.MaxSize/5+1) + "'/>"))
	assert.EqualError(t, err, "line 2: with each bare & and < spelled out, the file is larger than the limit of 64 MiB")
}
