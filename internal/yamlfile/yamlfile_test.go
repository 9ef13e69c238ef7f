package yamlfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachMistakeGivesOneErrorThatNamesItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"```yaml\na: 1\n```\n":         "f:1: this is not YAML",
		"\uFEFF```\r\na: 1\r\n```\r\n": "f:1: this is not YAML",
		"a: 1\n```\n":                  "f:2: this is not YAML",
		"a:\n\u00a0\u00a0b: 1":         "f:2: this line has a no-break space",
		"a: 1\n\"b\":\u00a02\nc: 3":    "f:2: this is not YAML",
		"a: [x,\u00a0y]":               "f:1: this line has a no-break space",
		"a: {x:\u00a01}":               "f:1: this line has a no-break space",
		"a: 1\nb: *c":                  "this is not YAML",
		"a: 1\n<<: 2":                  "f:2: what << merges must hold name: value pairs",
		"a: 1\n[b]: 2":                 "f:2: the file has a value with no name",
		"&a {<<: *a}":                  "f:1: with its aliases expanded",
	} {
		r := Reader{Path: "f"}
		r.Record(r.Top([]byte(text), "a"), "a", "b")
		assert.Len(t, r.Errors, 1, text)
		assert.ErrorContains(t, r.Err(), want, text)
	}
}

func TestMergesYieldToOwnKeysAndEarlierMerges(t *testing.T) {
	var r Reader
	top := r.Record(r.Top([]byte(`
a: &a {x: 1, y: &list [1, "2"]}
b:
  <<: [*a, {y: 0, w: 4}]
  z: # a comment
    list: *list
    text: so, why?
  x: 007`), "b"), "a", "b")
	var got []string
	for _, e := range r.Mapping(top["b"]) {
		got = append(got, e.Name+"="+Flow(e.Value))
	}
	require.NoError(t, r.Err())
	assert.Equal(t, `z={list: [1, "2"], text: "so, why?"} x=007 y=[1, "2"] w=4`, strings.Join(got, " "))
}

func TestWhatAFileExpandsToIsBounded(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	const text = "with its aliases expanded, the file holds more than 32 MiB of text, which is the limit"
	for name, c := range map[string]struct{ yaml, want string }{
		"an aliased string":    {"a: &a " + long + "\nb:\n" + strings.Repeat("- *a\n", 5000), "f:337: " + text},
		"an aliased key":       {"a: &a " + long + "\nb:\n" + strings.Repeat("- *a : 1\n", 5000), "f:170: " + text},
		"a key above children": {"? " + long + "\n:\n" + strings.Repeat("  k: 1\n", 5000), "f:336: " + text},
		"a key above items":    {"? " + long + "\n:\n" + strings.Repeat("  - 1\n", 5000), "f:336: " + text},
		"several documents":    {strings.Repeat("---\n[&a "+long+strings.Repeat(", *a", 200)+"]\n", 2), "f:4: " + text},
		"an aliased list":      {"a: &a [" + strings.Repeat("1,", 1000) + "]\nb:\n" + strings.Repeat("- *a\n", 500), "f:401: with its aliases expanded, the file holds more than 400000 values"},
	} {
		r := Reader{Path: "f"}
		assert.Nil(t, r.Documents([]byte(c.yaml), MaxSize), name)
		assert.ErrorContains(t, r.Err(), c.want, name)
	}
	var r Reader
	r.Top([]byte("a: &a "+long+"\nb:\n"+strings.Repeat("- *a\n", 300)), "a")
	assert.NoError(t, r.Err())
}

func TestAnErrorKeepsBothEndsOfALongName(t *testing.T) {
	r := Reader{Path: "f"}
	r.Errorf(1, "port %s has no value", strings.Repeat("é", 100_000))
	assert.Regexp(t, `^f:1: port é{400,500} \.\.\. é{400,500} has no value$`, r.Err().Error())
}
