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
