package btxml_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt/btxml"
)

var spareMain = btxml.Options{MainTree: "Main", AllowBroken: true}

func calls(id string) string { return `<SubTree ID="` + id + `"/>` }

func TestAnErrorStopsOnlyTheTreesThatNeedIt(t *testing.T) {
	for draft, want := range map[string]string{
		`<Drive gaol="1"/>`:                      `has no port "gaol"`,
		`<Fly/>`:                                 `unknown node "Fly"`,
		`<Script code="a := ("/>`:                "Script",
		`<Inverter/>`:                            "needs exactly 1 child",
		``:                                       "needs exactly 1 node",
		calls("Gone"):                            `there is no tree "Gone"`,
		calls("Caller"):                          "cannot contain itself",
		`<SequenceStar><IsNear/></SequenceStar>`: "only in format 3",
	} {
		xml := root(4, tree("Main", calls("Part")), tree("Part", "<IsNear/>"), tree("Caller", calls("Draft")), tree("Draft", draft))
		doc, text := check(xml, spareMain)
		assert.Contains(t, text, `warning: the tree "Draft" cannot run: `, draft)
		assert.Empty(t, doc.ToPrepare())
		for _, id := range []string{"Main", "Part"} {
			_, err := doc.Root(id)
			assert.NoError(t, err, draft)
		}
		for _, id := range []string{"Draft", "Caller"} {
			_, err := doc.Root(id)
			assert.ErrorContains(t, err, want, draft)
		}

		_, text = check(xml, btxml.Options{MainTree: "Main"})
		assert.Contains(t, text, want)
		assert.NotContains(t, text, "cannot run", "it is an error to validate")
	}
}

func TestAnErrorThatTheMainTreeNeedsStopsAll(t *testing.T) {
	good, bad := tree("Good", "<IsNear/>"), tree("Bad", "<Fly/>")
	for name, xml := range map[string]string{
		"two calls down":     root(4, good, tree("Main", calls("Part")), tree("Part", calls("Bad")), bad),
		"also in a draft":    root(4, good, tree("Main", "<Fly/>"), bad),
		"a missing include":  root(4, good, tree("Main", "<IsNear/>"), `<include path="nowhere.xml"/>`),
		"after 1,000 others": root(4, good, tree("Bad", "<Sequence>"+strings.Repeat("<Fly/>\n", 1100)+"</Sequence>"), tree("Main", "<Swim/>")),
	} {
		doc, _ := check(xml, spareMain)
		_, err := doc.Root("Good")
		require.Error(t, err, name)
	}
}
