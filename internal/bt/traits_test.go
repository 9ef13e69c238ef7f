package bt_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/bt/builtin"
	"bt_executor/internal/bt/catalog"
)

// withNovel returns the built-in nodes, an action, a guard, and a node called Novel.
func withNovel(novel bt.Spec) *bt.Registry {
	r := builtin.Registry()
	r.Replace(bt.Spec{Name: "Drive", Resource: func(*bt.Element) string { return "wheels" }})
	r.Replace(bt.Spec{Name: "IsLow", Kind: bt.KindCondition, Guard: true})
	novel.Name = "Novel"
	r.Replace(novel)
	return r
}

func TestANovelNodeIsWhatItsTraitsSay(t *testing.T) {
	const (
		control, decorator = bt.KindControl, bt.KindDecorator
		guarded            = `<Novel><IsLow/><Drive/></Novel>`
		first              = `<ReactiveSequence><Novel><Drive name="a"/></Novel><Drive/></ReactiveSequence>`
	)
	swap := func(_ *bt.Element, child bt.Results) bt.Results { return child.Replace(bt.Failure, bt.Success) }
	for _, c := range []struct {
		spec         bt.Spec
		xml, warning string
	}{
		{bt.Spec{Kind: control, Sequence: true}, `<Novel><AlwaysFailure/><Drive/></Novel>`, "Drive can never be reached: AlwaysFailure (line 1) never succeeds"},
		{bt.Spec{Kind: control, Fallback: true}, `<Fallback><Novel><Drive/><AlwaysSuccess/></Novel><Drive/></Fallback>`, "Novel (line 1) never fails"},
		{bt.Spec{Kind: control, Fallback: true}, guarded, "use ReactiveFallback instead of Novel"},
		{bt.Spec{Kind: control, Fallback: true, Rechecks: true}, guarded, ""},
		{bt.Spec{Kind: control, Fallback: true, Reactive: true}, guarded, ""},
		{bt.Spec{Kind: control, Fallback: true, Reactive: true}, `<Novel><Drive/><Drive/></Novel>`, "use Fallback instead of Novel"},
		{bt.Spec{Kind: control, Parallel: true}, `<Novel><Drive/><Drive/></Novel>`, "both use wheels, and Novel"},
		{bt.Spec{Kind: control, Branches: []bt.Status{bt.Failure}}, `<Novel><AlwaysSuccess/><Drive/></Novel>`, "AlwaysSuccess (line 1) never fails"},
		{bt.Spec{Kind: control, Branches: []bt.Status{bt.Failure, bt.Success}}, guarded, "IsLow is not checked again while Drive"},
		{bt.Spec{Kind: control, Unconditional: true}, first, "a is started again on every tick"},
		{bt.Spec{Kind: decorator, Returns: swap}, `<Sequence><Novel><AlwaysSuccess/></Novel><Drive/></Sequence>`, "Novel (line 1) never succeeds"},
		{bt.Spec{Kind: decorator, Returns: swap}, `<Sequence><Novel><IsLow/></Novel><Drive/></Sequence>`, "use ReactiveSequence instead of Sequence"},
	} {
		_, problems := btxml.Load("t.xml", []byte(c.xml), btxml.Options{Registry: withNovel(c.spec)})
		if c.warning == "" {
			assert.Empty(t, problems, c.xml)
		} else if assert.Len(t, problems, 1, c.xml) {
			assert.Contains(t, problems[0].Message, c.warning)
		}
		_, problems = btxml.Load("t.xml", []byte(c.xml), btxml.Options{Registry: withNovel(bt.Spec{Kind: c.spec.Kind})})
		assert.Empty(t, problems, "without traits: %s", c.xml)
	}
}

func TestANovelNodeIsInThePaletteUnlessItIsStandard(t *testing.T) {
	for _, standard := range []bool{false, true} {
		palette := catalog.Palette(withNovel(bt.Spec{Kind: bt.KindControl, Standard: standard}).Specs())
		assert.Equal(t, !standard, strings.Contains(palette, `<Control ID="Novel"/>`))
	}
}
