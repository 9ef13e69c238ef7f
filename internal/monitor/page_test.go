package monitor_test

import (
	"context"
	"fmt"
	"html"
	"net/url"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/monitor"
	"bt_executor/internal/monitor/story"
)

func TestThePage(t *testing.T) {
	inOneBrowser(t, map[string]func(*testing.T, context.Context){
		"tells why the robot stopped":             pageTellsWhy,
		"survives a reload and a lost connection": pageSurvives,
		"keeps text as text":                      pageKeepsText,
		"is usable at 500 nodes":                  pageIsUsableWhenLarge,
		"shows what was dropped":                  pageShowsDrops,
		"says nothing that has become false":      pageKeepsUp,
	})
}

func pageTellsWhy(t *testing.T, browser context.Context) {
	r := liveRig(t, mission, monitor.Options{
		PageAddress: anyPort,
		Inputs: func() []story.Input {
			return []story.Input{
				{Topic: "/scan", Value: "nearest 0.32 m", Age: 40 * ms},
				{Topic: "/battery", Age: -1, Level: story.Error, Problem: "nobody publishes it"},
			}
		},
		Map: func() *story.Map {
			return &story.Map{Robot: story.Pose{X: 1, Y: 2}, Obstacles: []story.Obstacle{{X: 2, Y: 2, Radius: 0.1}}}
		},
	})
	r.do(func() { r.drive(1) }) // before the browser comes
	b := openTab(t, browser, r.PageURL())
	b.is(`texts(".node.running b")`, "ReactiveFallback|NavigateToGoal")
	b.shows("#now", "NavigateToGoal is running")
	b.shows(".lane", "NavigateToGoalaccepted")
	b.shows("#inputs li > *", "/scan|40 ms old|nearest 0.32 m||/battery|no message||nobody publishes it")
	b.shows("#map-note", "x 1.0, y 2.0")
	b.is(`all("#map .obstacle").length`, 1)

	r.do(func() {
		r.block(1)
		r.Goal(r.event(ledger.Ended, 1, "canceled"))
	})
	b.shows("#stop", obstacleHalt+"; goal ended")
	b.is(`texts(".node.halted b")`, "NavigateToGoal")
	b.is(`all(".goal i").map((part) => part.className)`, "sent,running,canceling")
	b.is(`all("#lines .stop").length`, 1)

	r.do(func() { r.answers["CheckObstacle"] = answer{bt.Success, "0.21 m < 0.5 m"} })
	b.shows(".node.holds small", "0.21 m < 0.5 m") // the verdict stood, and the reason moved
	b.click(`node("CheckObstacle")`)
	b.shows("#details", "mission.xml:4")
	b.shoot("stop")
}

func pageKeepsUp(t *testing.T, browser context.Context) {
	r := liveRig(t, mission, monitor.Options{PageAddress: anyPort})
	b := openTab(t, browser, r.PageURL())
	r.do(func() {
		r.State("running", "")
		r.drive(1)
		r.block(1)
	})
	b.shows("#now .error:first-child", "The robot may still be moving")
	r.do(func() {
		r.Goal(r.event(ledger.Ended, 1, "canceled"))
		r.answers = map[string]answer{"CheckEmergency": {status: bt.Success}, "Brake": {bt.Success, "hard"}}
		r.tick()
	})
	b.is(`texts("#state, #now")`, "running|Nothing is running. The tree succeeded: Brake succeeded (hard)")

	hung := make(chan struct{})
	resume := sync.OnceFunc(func() { close(hung) })
	defer resume()
	r.loop.Post(func() { <-hung })
	b.is(`texts("#state")`, "unresponsive")
	resume()
	b.is(`texts("#state")`, "running")

	r.do(func() { r.Goal(r.event(ledger.Adopted, 2, "")) })
	b.shows("#now", "may still be moving")
	require.NoError(t, r.stop())
	b.shows("#state, #now", "unknown|The executor cannot be reached")
	b.shows("#now", "As last seen: The robot may still be moving")
}

func pageSurvives(t *testing.T, browser context.Context) {
	r := liveRig(t, mission, monitor.Options{PageAddress: anyPort})
	b := openTab(t, browser, r.PageURL())
	b.is(`all(".node").length`, 6)
	b.click(`node("Emergency").querySelector(".fold")`)
	b.is(`all(".node").length`, 4)
	r.do(func() {
		r.load(mission)
		r.tick()
	})
	b.shows(".node.running b", "NavigateToGoal")
	b.is(`all(".node").length`, 4) // the same tree keeps its folds

	r.do(func() { r.load(treeOf(`<Do name="Patrol"/>`)) })
	b.is(`texts(".node b")`, "Patrol")
	r.do(func() { r.SetTree(nil) })
	b.shows("#now", "No tree is loaded")

	require.NoError(t, r.stop())
	b.shows("#link", "connection lost")
	liveRig(t, treeOf(`<Do name="Dock"/>`), monitor.Options{PageAddress: must(url.Parse(r.PageURL())).Host})
	b.is(`texts("#link, .node b")`, "live|Dock")
}

func pageKeepsText(t *testing.T, browser context.Context) {
	const markup = `<u>"a" & </script>b</u>`
	escaped := html.EscapeString(markup)
	r := liveRig(t, treeOf(`<Sequence><SetBlackboard output_key="k" value="`+escaped+`"/><Do name="`+escaped+`"/></Sequence>`), monitor.Options{
		PageAddress: anyPort,
		Inputs:      func() []story.Input { return []story.Input{{Topic: markup, Value: markup, Problem: markup}} },
	})
	r.do(func() {
		r.answers[markup] = answer{why: markup}
		r.tick(ledger.Event{Time: r.loop.Now(), Kind: ledger.Sent, Owner: markup, Action: markup, Text: markup})
		r.State("paused", markup)
	})
	b := openTab(t, browser, r.PageURL())
	b.shows(".node b", markup)
	b.click(`node("SetBlackboard")`)
	for _, place := range []string{".node small", "#details", "#now", "#lines", ".lane > span", ".goal", "#inputs", "#values"} {
		b.shows(place, markup)
	}
	b.is(`all("u").length`, 0)
	r.do(func() { r.State("paused", "a\u202eb") })
	b.shows("#now", `a\u202eb`)
}

func pageIsUsableWhenLarge(t *testing.T, browser context.Context) {
	r := liveRig(t, warehouse(), monitor.Options{PageAddress: anyPort})
	r.do(func() { r.tick() })
	b := openTab(t, browser, r.PageURL())
	b.shows("#tree-name", "521 nodes")
	b.is(`inView("Fill 1.1") && rect("Fill 1.1").height >= 30`, true)
	b.is(`all(".node").length`, 1+20+5+4) // all else is folded

	r.do(func() {
		for _, n := range r.tree.Nodes() {
			if n.Name() == "Aisle 12" {
				break
			}
			r.answers[n.Name()] = answer{status: bt.Success}
		}
		r.tick()
	})
	b.is(`inView("Fill 12.1")`, true)
	b.shoot("large")

	b.press("find")
	b.keys("fill 19.3")
	b.is(`inView("Fill 19.3") + " " + texts("#found, .selected b")`, "true 1 of 1|Fill 19.3")

	x, y := b.middle(`node("Fill 19.3")`)
	b.do(chromedp.DragAndDropXY(x, y, x-60, y-40))
	movedX, movedY := b.middle(`node("Fill 19.3")`)
	assert.InDeltaSlice(t, []float64{x - 60, y - 40}, []float64{movedX, movedY}, 1)
	b.is(`texts(".selected b")`, "Fill 19.3") // a drag is no click
	height := evaluate[float64](b, `rect("Fill 19.3").height`)
	b.press("zoom-in")
	assert.InDelta(t, 1.3*height, evaluate[float64](b, `rect("Fill 19.3").height`), 1)

	b.press("unfold")
	b.is(`all(".node").length`, 521)
	b.press("fit")
	b.is(`inView("Stocked 1.1") && inView("Fill 20.5")`, true)
	b.press("follow")
	b.is(`inView("Fill 12.1") && rect("Fill 12.1").height >= 30`, true)
}

func pageShowsDrops(t *testing.T, browser context.Context) {
	r := liveRig(t, spinning, monitor.Options{PageAddress: anyPort})
	var dropped uint64
	r.do(func() {
		r.tick()
		dropped = r.Dropped().Story
	})
	openTab(t, browser, r.PageURL()).shows("#dropped", fmt.Sprintf("entries dropped: %d in ticks that looped", dropped))
}
