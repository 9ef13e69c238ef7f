package monitor_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/monitor"
	"bt_executor/internal/monitor/story"
)

func TestThePagesLayout(t *testing.T) {
	inOneBrowser(t, map[string]func(*testing.T, context.Context){
		"shows the answers whole":       layoutShowsAnswers,
		"leaves room for the inputs":    layoutLeavesRoom,
		"keeps a card off its node":     layoutKeepsCardOff,
		"fits a replay on a phone":      layoutFitsReplay,
		"redraws the map when resized":  layoutRedrawsMap,
		"zooms and pans with the mouse": layoutZooms,
	})
}

// goalEnds has a goal's last step for each way in which it can end, or fail to.
var goalEnds = []struct {
	step ledger.EventKind
	how  string
}{
	{ledger.Ended, "succeeded"}, {ledger.Ended, "canceled"}, {ledger.Ended, "aborted"}, {ledger.Ended, "rejected"},
	{ledger.Ended, "its server shut down"}, {ledger.NotSent, "no server"}, {ledger.Stuck, "its server keeps it running"},
}

// openCrowded opens a page whose lists are all too long: 35 keys, 8 inputs, and a lane for each of goalEnds.
func openCrowded(t *testing.T, browser context.Context) (*live, *tab) {
	var script strings.Builder
	for i := range 35 {
		fmt.Fprintf(&script, "key%d := %[1]d;", i)
	}
	var inputs []story.Input
	for i := range 8 {
		inputs = append(inputs, story.Input{Topic: fmt.Sprint("/scan", i), Value: "nearest 0.32 m"})
	}
	inputs[0].Level, inputs[0].Problem = story.Error, "nobody publishes it"
	inputs[1].Level, inputs[1].Problem = story.Warn, "it is late"
	xml := strings.NewReplacer("<ReactiveFallback>", `<Sequence><Script code="`+script.String()+`"/><ReactiveFallback>`,
		"</ReactiveFallback>", "</ReactiveFallback></Sequence>").Replace(mission)
	r := liveRig(t, xml, monitor.Options{
		PageAddress: anyPort,
		Inputs:      func() []story.Input { return inputs },
		Map:         func() *story.Map { return &story.Map{Base: &story.Pose{X: 1}} },
	})
	b := openTab(t, browser, r.PageURL())
	b.is(`all("#window")[0].value = "1200"`, 1200) // so that no bar leaves while a test runs
	r.do(func() {
		for i, end := range goalEnds {
			sent, last := r.event(ledger.Sent, byte(i+1), ""), r.event(end.step, byte(i+1), end.how)
			sent.Owner, sent.Time = fmt.Sprint("Leaf ", i), sent.Time.Add(-300_000*ms)
			last.Owner = sent.Owner
			r.tick(sent, last)
		}
	})
	b.is(`[all("#values li").length, all(".goal").length]`, "35,7")
	return r, b
}

const fitsTheWidth = `all("header, header *, .card, .bar > *, #replay > *").every((el) => el.getBoundingClientRect().right <= innerWidth)`

func layoutShowsAnswers(t *testing.T, browser context.Context) {
	r := liveRig(t, treeOf(`<Parallel>`+strings.Repeat(`<Do/>`, 6)+`</Parallel>`), monitor.Options{PageAddress: anyPort})
	b := openTab(t, browser, r.PageURL())
	tell := func(status bt.Status, why string) {
		r.do(func() {
			r.answers["Do"] = answer{status, why}
			r.tick()
		})
	}
	long := strings.Repeat("it goes on and on, ", 20) + "and here is the cause"
	tell(bt.Failure, long)
	tell(bt.Running, long[200:])
	b.shows("#stop", "the cause")
	b.shows("#now", "Do is running")
	for _, size := range []screen{phone, desktop} {
		b.resize(size)
		b.is(`all("#answers, #answers .card, #now, #stop").every((el) => el.scrollHeight <= el.clientHeight + 1)`, true)
	}

	const top = `all("#tree")[0].offsetTop`
	before := evaluate[int](b, top)
	r.do(func() { r.SetTree(nil) })
	b.shows("#now", "No tree")
	b.drawn()
	assert.Equal(t, before, evaluate[int](b, top), "the tree does not jump when Now gets shorter")
}

func layoutLeavesRoom(t *testing.T, browser context.Context) {
	_, b := openCrowded(t, browser)
	for _, size := range []screen{desktop, {1000, 600}, phone} {
		b.resize(size)
		for _, list := range []string{"#inputs", "#values"} {
			assert.Greater(t, evaluate[int](b, fmt.Sprintf("all(%q)[0].clientHeight", list)), 100, "%s at %v", list, size)
		}
		b.is(fitsTheWidth, true)
	}
}

func layoutKeepsCardOff(t *testing.T, browser context.Context) {
	_, b := openWarehouse(t, browser)
	for _, size := range []screen{phone, {1000, 700}, desktop} {
		b.resize(size)
		for _, name := range []string{"Fill 1.1", "Stocked 1.1"} {
			it := fmt.Sprintf("node(%q)", name)
			b.click(it)
			b.shows("#details", name)
			b.drawn()
			b.is(onScreen(it), true)
			b.shoot(fmt.Sprint("card-", size.width))
			b.click(`all("#details .close")[0]`)
			b.is(`all("#details")[0].hidden`, true)
			b.drawn()
		}
	}
}

func layoutFitsReplay(t *testing.T, browser context.Context) {
	b := openRecording(t, browser)
	b.resize(phone)
	b.is(`Object.assign(all("#runs")[0], { hidden: false }).appendChild(new Option("a long run ".repeat(20))).text.length`, 219)
	b.is(fitsTheWidth, true)
	b.is(`all("#slider")[0].clientWidth > 250`, true)
	b.shoot("replay-phone")
	b.click(`node("CheckObstacle")`)
	b.shows("#details", "CheckObstacle")
	b.is(onScreen(`all("#details")[0]`)+" && "+onScreen(`node("CheckObstacle")`), true)
}

func layoutRedrawsMap(t *testing.T, browser context.Context) {
	r := liveRig(t, mission, monitor.Options{PageAddress: anyPort, Map: func() *story.Map { return &story.Map{} }})
	b := openTab(t, browser, r.PageURL())
	const offCentre = `Math.round(all(".robot")[0]?.parentNode.transform.baseVal[0].matrix.e - all("#map")[0].clientWidth / 2)`
	b.is(offCentre, 0)
	assert.NoError(t, r.stop()) // so that no new sample draws it
	b.is(`document.body.classList.contains("lost")`, true)
	b.resize(screen{800, 600})
	b.is(offCentre, 0)
}

func layoutZooms(t *testing.T, browser context.Context) {
	_, b := openWarehouse(t, browser)
	b.drawn()
	x, y := b.middle(`node("Fill 1.1")`)
	b.do(chromedp.MouseEvent(chromedp.MouseWheel, x, y, func(p *input.DispatchMouseEventParams) { p.DeltaX, p.DeltaY = 1, 300 }))
	b.is(`rect("Fill 1.1").height < 25`, true)
	movedX, movedY := b.middle(`node("Fill 1.1")`)
	assert.InDeltaSlice(t, []float64{x, y}, []float64{movedX, movedY}, 2)

	x, y = b.middle(`node("Stocked 1.1")`)
	b.do(chromedp.DragAndDropXY(x, y, x, 5))
	b.drawn()
	b.is(`inView("Fill 1.1")`, false) // the node that Tab would go to does not pull the view back
}
