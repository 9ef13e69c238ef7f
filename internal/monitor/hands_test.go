package monitor_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// inOneBrowser runs tests one after another, as a browser is slow to start.
func inOneBrowser(t *testing.T, tests map[string]func(*testing.T, context.Context)) {
	browser := startChromium(t)
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { test(t, browser) })
	}
}

func command[P, R any](b *tab, name cdp.Command[P, R], params P) {
	b.t.Helper()
	b.do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, name, params)
		return err
	}))
}

// keys presses keys wherever the focus is. As on a keyboard, a character comes with its key going down, so a page
// that cancels the key gets no character. chromedp's own SendKeys sends the character regardless.
func (b *tab) keys(keys string, held ...chromedp.Modifier) {
	b.t.Helper()
	for _, r := range keys {
		key := kb.Keys[r]
		event := input.DispatchKeyEventParams{Type: kb.KeyDown, Key: key.Key, Code: key.Code, Text: key.Text, WindowsVirtualKeyCode: key.Windows}
		chromedp.KeyModifiers(held...)(&event)
		command(b, input.DispatchKeyEvent, event)
		event.Type, event.Text = kb.KeyUp, ""
		command(b, input.DispatchKeyEvent, event)
	}
}

// focused is JavaScript for the name of what has the focus: a node's, an id, or else its text.
const focused = `((el) => el.matches(".node") ? el.querySelector("b").textContent : el.id || el.textContent)(document.activeElement)`

// tabTo presses Tab until the focus is within what is selected. The whole page has few stops.
func (b *tab) tabTo(selector string) {
	b.t.Helper()
	for range 25 {
		if b.keys(kb.Tab); evaluate[bool](b, fmt.Sprintf("!!document.activeElement.closest(%q)", selector)) {
			return
		}
	}
	b.t.Fatalf("Tab does not reach %s, and the focus is on %.80s", selector, evaluate[string](b, focused))
}

// onScreen is JavaScript for whether nothing covers or cuts off an element, at its top or its bottom.
func onScreen(js string) string {
	return `((el, r = el.getBoundingClientRect()) => [r.top + 2, r.bottom - 2].every(
		(y) => el.contains(document.elementFromPoint(r.x + r.width / 2, y))))(` + js + `)`
}

// drawn waits for the page to draw what it has been told.
func (b *tab) drawn() {
	b.t.Helper()
	const frames = `new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))`
	must(chromedp.Run(b.ctx, chromedp.Evaluate[bool](frames, chromedp.EvalAwaitPromise)))
}

type screen struct{ width, height int64 }

var desktop, phone = screen{1280, 800}, screen{360, 740}

func (b *tab) resize(to screen) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(to.width, to.height))
	b.is("innerWidth", to.width)
	b.drawn()
}

func (b *tab) prefer(scheme string) {
	b.t.Helper()
	command(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
}
