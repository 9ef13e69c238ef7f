package catalog_test

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/bt/builtin"
	"bt_executor/internal/bt/catalog"
)

var dock = &bt.Spec{
	Name: "Dock", Doc: "Docks if a < b | c.",
	Ports: []bt.Port{
		{Name: "id", Type: bt.String, Required: true, Doc: "Which <dock>."},
		{Name: "speed", Type: bt.Double, Default: "0.1"},
		{Name: "result.*", Dir: bt.Out, Only: bt.Format4, Doc: "Fields."},
	},
}

var tuning = bt.NewPortGroup("Tuning ports", "For all.",
	bt.Port{Name: "wait", Default: "10", Doc: "How long."}, bt.Port{Name: "retries"}, bt.Port{Name: "pace"}, bt.Port{Name: "unused"})

// sharers are a leaf that has most of a group, its alias, and a leaf whose own port only looks like one of the group's.
func sharers() []*bt.Spec {
	wait, lookalike := tuning.Port("wait"), tuning.Port("wait")
	wait.Default, lookalike.Group = "3", nil
	lift := bt.Spec{Name: "Lift", Doc: "Lifts. Slowly.", Ports: []bt.Port{wait, tuning.Port("retries"), tuning.Port("pace"), {Name: "height"}}}
	return []*bt.Spec{
		&lift, new(lift.Alias("Raise")),
		{Name: "IsUp", Kind: bt.KindCondition, Doc: "Looks.", Only: bt.Format4, Ports: []bt.Port{lookalike, tuning.Port("pace")}},
	}
}

func TestListGivesEachTypeOneLine(t *testing.T) {
	assert.Equal(t, `CONDITIONS
  IsUp                      Looks. Format 4 only.

ACTIONS
  Lift                      Lifts.
  Raise                     Another name for Lift.

`, catalog.List(sharers()))
}

func TestText(t *testing.T) {
	assert.Equal(t, `Dock (action)
    Docks if a < b | c.
    id (input, string, required)
        Which <dock>.
    speed (input, double, default 0.1)
    result.* (output, any)
        Fields. Format 4 only.
`, catalog.Text([]*bt.Spec{dock}))
}

func TestTextStatesSharedPortsOnceAtTheEnd(t *testing.T) {
	assert.Equal(t, `Lift (action)
    Lifts. Slowly.
    height (input, any)
    Also the tuning ports (without unused; here by default wait="3").

Raise (action): Another name for Lift.

IsUp (condition)
    Looks. Format 4 only.
    wait (input, any, default 10)
        How long.
    Also the tuning ports (only pace).

TUNING PORTS
    For all.
    wait (input, any, default 10)
        How long.
    retries (input, any)
    pace (input, any)
`, catalog.Text(sharers()))
}

func TestMarkdown(t *testing.T) {
	page := catalog.Markdown(append(sharers(), dock))
	assert.Contains(t, page, "| Actions | [Lift](#lift), [Raise](#raise), [Dock](#dock) |\n")
	assert.Contains(t, page, "| `id` | string | required | Which `<dock>`. |\n| `speed` | double | `0.1` |  |\n| `result.*` | any, output |")
	assert.Contains(t, page, "\nAlso the [tuning ports](#tuning-ports) (without `unused`; here by default `wait=\"3\"`).\n")
	assert.Contains(t, page, "### Raise\n\nAnother name for [Lift](#lift).\n\n#")
	assert.Equal(t, 1, strings.Count(page, "`retries`"))
}

func TestMarkdownLeavesNoTextLive(t *testing.T) {
	for text, want := range map[string]string{
		"<img src=x> [a](b) ![c]":      "`<img` `src=x>` `[a](b`) `![c]`",
		"*a* _b_ ~~c~~ &lt; $d$ \\":    "`*a*` `_b_` `~~c~~` `&lt`; `$d$` `\\`",
		"`a` b``<i>":                   "`` `a` `` ``` b``<i> ```",
		"a | b\\|c":                    "a \\| `b\\`\\|`c`",
		"http://a.b WWW.a.b a@b.c :x:": "`http://a.b` `WWW.a.b` `a@b.c` `:x`:",
		"a\n\n# b\x1b":                 "a `#` `b\\x1b`",
		"--- a - b":                    "`---` a - b",
		"1) a":                         "`1)` a",
	} {
		assert.Contains(t, catalog.Markdown([]*bt.Spec{{Name: "A", Doc: text}}), "### A\n\n"+want+"\n")
	}
	page := catalog.Markdown([]*bt.Spec{{Name: "_a:b_", Ports: []bt.Port{{Name: "p", Default: "`<b>|\n"}}}})
	assert.Contains(t, page, "| [`_a:b_`](#_ab_) |\n")
	assert.Contains(t, page, "| `p` | any | `` `<b> ``\\|`\\n` |  |\n")
}

func TestPaletteHasAliasesAndSharedPortsInFull(t *testing.T) {
	assert.Contains(t, catalog.Palette(sharers()), `<Action ID="Raise">
      <input_port name="wait" type="BT::Any" default="3">How long.</input_port>`)
}

func TestPaletteIsWellFormedWhateverTheText(t *testing.T) {
	const text = "\"<&]]>\n\t\u202e"
	palette := catalog.Palette([]*bt.Spec{{Name: "A", Ports: []bt.Port{{Name: "p", Default: text + "\x1b\xff", Doc: text + "\x1b\xff"}}}})
	var read struct {
		Port struct {
			Default string `xml:"default,attr"`
		} `xml:"TreeNodesModel>Action>input_port"`
	}
	require.NoError(t, xml.Unmarshal([]byte(palette), &read))
	assert.Equal(t, text+"\ufffd\ufffd", read.Port.Default, "XML cannot hold the last two")
}

func TestPaletteHoldsWhatGroot2Lacks(t *testing.T) {
	builtins := builtin.Registry()
	palette := catalog.Palette([]*bt.Spec{dock, builtins.Lookup("Sequence"), builtins.Lookup("RoundRobin")})
	assert.Equal(t, `<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4">
  <TreeNodesModel>
    <Action ID="Dock" editable="true">
      <input_port name="id" type="std::string">Which &lt;dock&gt;.</input_port>
      <input_port name="speed" type="double" default="0.1"/>
    </Action>
    <Control ID="RoundRobin"/>
  </TreeNodesModel>
</root>
`, palette)

	_, problems := btxml.Load("palette.xml", []byte(palette), btxml.Options{})
	assert.Empty(t, problems)
}
