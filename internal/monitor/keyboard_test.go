package monitor_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/monitor"
)

func TestThePageByKeyboard(t *testing.T) {
	inOneBrowser(t, map[string]func(*testing.T, context.Context){
		"finds a node":                    keysFind,
		"walks the tree":                  keysWalkTheTree,
		"keeps the focus while following": keysFocusFollows,
		"closes a card from anywhere":     keysCloseCards,
		"reads the story":                 keysReadTheStory,
		"gets a goal's times":             keysGetTimes,
		"reaches all in a few stops":      keysReachAll,
	})
}

func openWarehouse(t *testing.T, browser context.Context) (*live, *tab) {
	r := liveRig(t, warehouse(), monitor.Options{PageAddress: anyPort})
	r.do(func() { r.tick() })
	b := openTab(t, browser, r.PageURL())
	b.is(`inView("Fill 1.1")`, true)
	return r, b
}

func (b *tab) focusIsOnNode(name string) {
	b.t.Helper()
	b.is(focused, name)
	b.is(fmt.Sprintf("inView(%q)", name), true)
	b.is(`getComputedStyle(document.activeElement).outlineStyle`, "solid")
}

func keysFind(t *testing.T, browser context.Context) {
	_, b := openWarehouse(t, browser)
	b.press("find")
	b.keys("fill 19.x")
	b.is(`all("#find")[0].value + "|" + texts("#found")`, "fill 19.x|no match")
	b.keys(kb.Backspace + kb.Enter)
	b.is(`texts("#found, .selected b")`, "2 of 5|Fill 19.2")
	b.keys(kb.Enter+kb.Enter, chromedp.ModifierShift)
	b.keys(kb.Tab)
	b.focusIsOnNode("Fill 19.5")
	b.keys(kb.Tab, chromedp.ModifierShift)
	b.is(focused, "find")
}

func keysWalkTheTree(t *testing.T, browser context.Context) {
	_, b := openWarehouse(t, browser)
	b.tabTo("#nodes")
	b.focusIsOnNode("Fill 1.1")
	for _, step := range [][2]string{
		{kb.ArrowUp, "AlwaysSuccess"},
		{kb.End, "Aisle 20"},
		{kb.ArrowRight + kb.ArrowRight, "Shelf 20.1"}, // the first unfolds
		{kb.ArrowDown, "Shelf 20.2"},
		{kb.ArrowLeft + kb.ArrowLeft, "Aisle 20"}, // the second folds
		{kb.PageUp, "Aisle 10"},
		{kb.Home, "Round"},
	} {
		b.keys(step[0])
		b.focusIsOnNode(step[1])
	}
	b.is(`node("Aisle 20").ariaExpanded + " " + node("Shelf 20.1")`, "false undefined")

	b.keys(strings.Repeat(kb.ArrowRight, 4), chromedp.ModifierShift)
	b.is(`inView("Round")`, false)
	b.keys(kb.Tab, chromedp.ModifierShift)
	b.keys(kb.Tab)
	b.focusIsOnNode("Round")
	height := evaluate[float64](b, `rect("Round").height`)
	b.keys("+")
	assert.InDelta(t, 1.3*height, evaluate[float64](b, `rect("Round").height`), 1)
	b.focusIsOnNode("Round")
}

func keysFocusFollows(t *testing.T, browser context.Context) {
	r, b := openWarehouse(t, browser)
	b.tabTo("#nodes")
	r.do(func() {
		r.answers["Fill 1.1"] = answer{status: bt.Success}
		r.tick()
	})
	b.focusIsOnNode("Fill 1.2") // Fill 1.1 is folded away
}

func keysCloseCards(t *testing.T, browser context.Context) {
	_, b := openWarehouse(t, browser)
	for _, place := range []string{"#values", "#lines", "#find", "#details .close"} {
		b.tabTo("#nodes")
		b.keys(kb.Enter)
		b.is(`all("#details")[0].hidden`, false)
		b.tabTo(place)
		b.keys(kb.Escape)
		b.is(`all("#details")[0].hidden`, true)
	}
	b.focusIsOnNode("Fill 1.1") // it went back from the card
}

func keysReadTheStory(t *testing.T, browser context.Context) {
	r, b := openWarehouse(t, browser)
	pause := func(times int) {
		r.do(func() {
			for i := range times {
				r.State("paused", fmt.Sprint("number ", i))
			}
		})
		b.shows("#lines li:first-child", fmt.Sprint("number ", times-1))
	}
	pause(30)
	b.tabTo("#lines")
	b.keys(kb.ArrowDown)
	b.shows("#lines :focus", "number 28")
	pause(20)
	b.shows("#lines :focus", "number 28")
	b.is(onScreen("document.activeElement"), true)

	b.keys(kb.End + kb.ArrowUp + kb.Enter)
	b.shows("#lines :focus", "Fill 1.1 started")
	b.is(onScreen("document.activeElement"), true)
	b.is(`texts(".selected b")`, "Fill 1.1")

	pause(310) // the line is forgotten
	b.is(`all("#lines li:focus").length`, 1)
	b.keys(kb.Tab)
	b.is(focused, "inputs")
}

func keysGetTimes(t *testing.T, browser context.Context) {
	r := liveRig(t, mission, monitor.Options{PageAddress: anyPort})
	b := openTab(t, browser, r.PageURL())
	b.tabTo("#window")
	b.keys(kb.End) // so that no bar leaves while the test runs
	r.do(func() {
		r.tick(r.event(ledger.Sent, 1, ""), r.event(ledger.Ended, 1, "rejected"))
		r.drive(2)
	})
	b.is(`texts(".goal")`, "rejected|accepted")
	b.keys(kb.Tab + kb.Enter)
	b.shows("#goal-details dd", "ended: rejected")
	assert.Regexp(t, `^\d\d:\d\d:\d\d\.\d{3}\|\d\d:`, evaluate[string](b, `texts("#goal-details dt")`))
	b.keys(kb.ArrowRight + " ")
	b.shows("#goal-details dd", "accepted after")
	b.tabTo("#goal-details .close")
	b.keys(kb.Enter)
	b.is(`all("#goal-details")[0].hidden + " " + `+focused, "true accepted")
}

func keysReachAll(t *testing.T, browser context.Context) {
	_, b := openCrowded(t, browser)
	var stops []string
	for range 13 {
		b.keys(kb.Tab)
		stops = append(stops, evaluate[string](b, `document.activeElement.closest("[id]")?.id ?? "nothing"`))
	}
	assert.Equal(t, "follow unfold fit zoom-out zoom-in find nodes window lanes everything lines inputs values", strings.Join(stops, " "))
	for _, list := range []string{"#values", "#inputs", "#lanes"} {
		if list != "#values" {
			b.tabTo(list)
		}
		b.keys(kb.End)
		b.is(fmt.Sprintf("all(%q)[0].scrollTop > 0", list), true)
	}
}
