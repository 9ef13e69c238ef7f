package btxml_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/alloctest"
	"bt_executor/internal/bt/btxml"
)

// numbered repeats text, with a count in the place of each #.
func numbered(count int, text string) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return all.String()
}

// doubling has a tree on each line, which calls the next twice. attrs are for those calls.
func doubling(times int, leaf, attrs string) string {
	var trees []string
	for i := range times {
		trees = append(trees, tree(fmt.Sprint("T", i), "<Sequence>"+numbered(2, fmt.Sprintf(`<SubTree ID="T%d" %s/>`, i+1, attrs))+"</Sequence>"), "\n")
	}
	return root(4, append(trees, tree(fmt.Sprint("T", times), leaf))...)
}

func TestWhatATreeExpandsToIsBounded(t *testing.T) {
	const limit = "would take more than 256 MiB of memory, which is the limit; "
	keys, long := numbered(5000, "k#:=1;"), strings.Repeat("x", 50_000)
	for name, c := range map[string]struct{ xml, want string }{
		"a script": {doubling(13, `<Script code="`+keys+`"/>`, ""),
			`t.xml:8: with its subtrees expanded, the tree "T7" ` + limit + `it holds the tree "T13" 64 times, at 4.9 MiB each, whose largest node is Script (t.xml:14)`},
		"a guard":       {doubling(13, `<AlwaysSuccess _post="`+keys+`"/>`, ""), limit + `it holds the tree "T13" 64 times`},
		"a list":        {doubling(13, `<LoopInt queue="`+numbered(5000, "#;")+`1"><IsNear/></LoopInt>`, ""), "whose largest node is LoopInt"},
		"a description": {doubling(13, `<IsNear _description="`+long+`"/>`, ""), "whose largest node is IsNear"},
		"a key":         {doubling(13, `<Drive goal="{`+long+`}"/>`, ""), "whose largest node is Drive"},
		"remaps":        {doubling(13, "<IsNear/>", numbered(500, `k#="1" `)), limit + "it holds"},
		"names":         {doubling(13, "<IsNear/>", `name="#`+long[:900]+`"`), limit + "most of that is the paths of its nodes"},
	} {
		var text string
		assert.Less(t, alloctest.Bytes(func() { text = problems(c.xml) }), 30<<20, name)
		assert.Contains(t, text, c.want, name)
	}
	assert.Empty(t, problems(doubling(5, `<Script code="`+numbered(1000, "k#:=1;")+`"/>`, "")))
}

func TestWhatIsWrittenOutIsBoundedBeforeItIsParsed(t *testing.T) {
	xml := "<Sequence>\n" + `<LoopInt queue="` + strings.Repeat("1;", 700_000) + `"><IsNear/></LoopInt><Nope/></Sequence>`
	assert.Equal(t, "t.xml:2: the nodes up to this LoopInt would take more than 256 MiB of memory, which is the limit; it takes 267.0 MiB itself", problems(xml))
}

func TestAModelsDefaultsCountForEachCall(t *testing.T) {
	model := `<TreeNodesModel><SubTree ID="B"><input_port name="p" default="{` + strings.Repeat("x", 200_000) + `}"/></SubTree></TreeNodesModel>`
	assert.Contains(t, problems(root(4, tree("A", "<Sequence>"+numbered(2000, `<SubTree ID="B"/>`)+"</Sequence>"), tree("B", "<IsNear/>"), model)),
		"t.xml:1: the nodes up to this SubTree would take more than 256 MiB")
}

func TestAMillionPlainNodesAreTheMost(t *testing.T) {
	plain := func(calls int) string {
		return root(4, tree("A", "<Sequence>"+numbered(calls, `<SubTree ID="B"/>`)+"</Sequence>"), tree("B", "<Sequence>"+numbered(998, "<IsNear/>")+"</Sequence>"))
	}
	assert.Empty(t, problems(plain(999)))
	assert.Contains(t, problems(plain(1000)), "has more than 1000000 nodes")
}

func TestNamesAndPortsAreBounded(t *testing.T) {
	long := strings.Repeat("x", btxml.MaxName+1)
	for _, xml := range []string{"<" + long + "/>", "<IsNear " + long + `="1"/>`, `<IsNear name="` + long + `"/>`, tree(long, "<IsNear/>")} {
		assert.Equal(t, `t.xml:1: the name that starts "`+long[:40]+`" is longer than 1000 bytes, which is the limit`, problems(xml))
	}
	assert.Empty(t, problems(`<IsNear name="`+long[1:]+`"/>`))
	assert.Equal(t, "t.xml:1: <Drive> has more than 1000 attributes, which is the limit", problems("<Drive "+numbered(1001, `a#="" `)+"/>"))
	assert.Equal(t, "t.xml:1: the model of A has more than 1000 ports, which is the limit",
		problems(root(4, `<TreeNodesModel><Action ID="A">`+numbered(1001, `<input_port name="p#"/>`)+"</Action></TreeNodesModel>")))
}

func TestIncludesShareTheLimitOnElements(t *testing.T) {
	if testing.Short() {
		t.Skip("SKIPPED under -short: it parses two million attributes")
	}
	part, reads := []byte(root(4, "<TreeNodesModel>"+strings.Repeat("<a "+numbered(999, `a#="" `)+"/>", 100)+"</TreeNodesModel>")), 0
	_, ds := btxml.Load("t.xml", []byte(root(4, numbered(50, `<include path="#.xml"/>`))), btxml.Options{ReadFile: func(string) ([]byte, error) {
		reads++
		return part, nil
	}})
	assert.EqualError(t, ds.Err(), "19.xml:1: the files together have more than 2000000 elements and attributes, which is the limit")
	assert.Equal(t, 20, reads)
}

func TestAProblemOfManyInstancesCountsOnce(t *testing.T) {
	assert.Equal(t, "t.xml:12: warning: Drive reads {far}, but nothing writes it; write it in this subtree, or pass it on the SubTree",
		problems(doubling(11, `<Drive goal="{far}"/>`, "")))
	clash := problems(doubling(11, `<Sequence><Sleep msec="{n}"/><LoopDouble queue="1" value="{n}"><IsNear/></LoopDouble></Sequence>`, `_autoremap="1"`))
	assert.Contains(t, clash, "use another key")
	assert.NotContains(t, clash, "the rest are not shown")
}

func TestDiagnosticsAreBoundedInLengthAndNumber(t *testing.T) {
	assert.Regexp(t, `^t.xml:1: warning: Drive reads \{x{900,1000} \.\.\. x{900,1000}$`, problems(`<Drive goal="{`+strings.Repeat("x", 10_000)+`}"/>`))

	doc, _ := check("<Sequence>"+numbered(1500, "\n<IsNear/>")+"</Sequence>", btxml.Options{})
	_, err := doc.Instantiate("", nil, nil)
	require.Len(t, err, btxml.MaxDiagnostics+1)
	assert.ErrorContains(t, err, "there are more than 1000 errors")
}
