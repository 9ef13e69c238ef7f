package monitor_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/monitor"
)

func TestThePagesColours(t *testing.T) {
	inOneBrowser(t, map[string]func(*testing.T, context.Context){
		"are red only for a fault":       coloursOfNodes,
		"forget a fault that is over":    coloursForget,
		"tell the ends of goals apart":   coloursOfGoals,
		"show nothing running when lost": coloursWhenLost,
	})
}

// meaning is JavaScript for a function that reads an element as a person does: by the legend entry of its colour and sign.
const meaning = `((el) => {
	const look = (el) => ["--tone", "--sign"].map((name) => getComputedStyle(el).getPropertyValue(name)).join();
	return el && [...el.closest(".card").querySelectorAll(".legend li")].filter((li) => look(li) === look(el)).map((li) => li.textContent).join("+");
})`

func coloursOfNodes(t *testing.T, browser context.Context) {
	r := liveRig(t, mission, monitor.Options{PageAddress: anyPort})
	b := openTab(t, browser, r.PageURL())
	const yes, no, works, breaks = `<Check name="yes"/>`, `<Check/>`, `<Do name="works"/>`, `<Do name="breaks"/>`
	const guard = `<Guard name="yes"/>`
	in := func(kind, children string) string { return "<" + kind + ">" + children + "</" + kind + ">" }
	for _, c := range []struct{ body, want string }{
		{in("Sequence", no+works), "does not hold,does not hold,idle"},
		{in("Sequence", yes+breaks), "failed,holds,failed"},
		{in("Sequence", yes+works), "succeeded,holds,succeeded"},
		{in("Fallback", breaks+no), "failed,failed,does not hold"},
		{in("Fallback", no+yes), "holds,does not hold,holds"},
		{in("Inverter", yes), "does not hold,holds"},
		{in("Inverter", works), "failed,succeeded"},
		{`<Precondition if="false" else="FAILURE">` + works + `</Precondition>`, "does not hold,idle"},
		{in("ReactiveFallback", yes+works), "holds,holds,idle"},
		{in("ReactiveFallback", guard+works), "guard overrides,guard overrides,idle"},
		{in("ReactiveFallback", in("Sequence", guard+"<Do/>")+works), "running,running,guard overrides,running,idle"},
		{in("ReactiveFallback", in("Sequence", guard+works)+works), "guard overrides,guard overrides,guard overrides,succeeded,idle"},
	} {
		r.do(func() {
			r.answers = map[string]answer{"yes": {status: bt.Success}, "works": {status: bt.Success}, "breaks": {status: bt.Failure}}
			r.load(treeOf(c.body))
			r.tick()
		})
		b.is(`all(".node").map(`+meaning+`)`, c.want)
	}
}

func coloursForget(t *testing.T, browser context.Context) {
	r := liveRig(t, mission, monitor.Options{PageAddress: anyPort})
	b := openTab(t, browser, r.PageURL())
	for _, c := range []struct {
		emergency bt.Status
		want      string
	}{{bt.Success, "failed"}, {bt.Failure, "does not hold"}} {
		r.do(func() {
			r.answers["CheckEmergency"], r.answers["Brake"] = answer{status: c.emergency}, answer{status: bt.Failure}
			r.tick()
		})
		b.is(meaning+`(node("Emergency"))`, c.want)
	}
}

func coloursOfGoals(t *testing.T, browser context.Context) {
	_, b := openCrowded(t, browser)
	b.is(`all(".goal").map(`+meaning+`)`, "succeeded,canceled,aborted,rejected,lost,not sent,stuck")
	for _, clue := range []string{`getComputedStyle(bar).backgroundColor`, `getComputedStyle(bar, "::before").content`} {
		assert.Equal(t, len(goalEnds), evaluate[int](b, `new Set(all(".goal").map((bar) => `+clue+`)).size`), clue)
	}
	b.click(`all(".goal")[2]`)
	b.shows("#goal-details", "ended: aborted")
}

func coloursWhenLost(t *testing.T, browser context.Context) {
	r := liveRig(t, mission, monitor.Options{PageAddress: anyPort})
	r.do(func() { r.drive(1) })
	b := openTab(t, browser, r.PageURL())
	signs := fmt.Sprintf(`all(%q).map((el) => getComputedStyle(el, "::before").content)`, ".node.running .box, .goal")
	b.is(signs, `"▸","▸","▸"`)
	require.NoError(t, r.stop())
	b.is(signs, `"?","?","?"`)
}
