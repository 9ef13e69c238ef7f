package monitor_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// patience is how long a test waits for what should come at once.
const patience = 30 * time.Second

// tab is a page in headless Chromium. An exception, or a breach of the page's policy, fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// startChromium starts a browser that can reach nothing but loopback.
func startChromium(t *testing.T) context.Context {
	if testing.Short() {
		t.Skip("SKIPPED under -short: it needs a browser")
	}
	path, err := exec.LookPath("chromium")
	if err != nil {
		path, err = exec.LookPath("google-chrome")
	}
	if err != nil {
		t.Skip("THE PAGE IS NOT TESTED: neither chromium nor google-chrome is installed")
	}
	ctx, cancel := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.NoSandbox, chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	require.NoError(t, chromedp.Do(ctx))
	return ctx
}

func openTab(t *testing.T, browser context.Context, url string) *tab {
	ctx, cancel := chromedp.NewContext(browser)
	b := &tab{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 800))
	console, heard := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(heard)
		for message, err := range console {
			if err == nil && message.Source != "network" { // tests cut the connection
				t.Errorf("the page's console says: %v", message)
			}
		}
	}()
	t.Cleanup(func() {
		cancel()
		<-heard
	})
	b.do(chromedp.Navigate(url))
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if chromedp.FromContext(b.ctx).Target == nil {
		ctx = b.ctx // the tab lives as long as the context that opened it
	}
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}

// shorthands are what a test's JavaScript may use.
const shorthands = `
	const all = (selector) => [...document.querySelectorAll(selector)];
	const texts = (selector) => all(selector).map((el) => el.textContent).join("|");
	const node = (name) => all(".node").find((el) => el.querySelector("b").textContent === name);
	const rect = (name) => node(name).getBoundingClientRect();
	const inView = (name) => {
		const [r, frame] = [node(name) && rect(name), all("#viewport")[0].getBoundingClientRect()];
		return !!r && r.left >= frame.left && r.right <= frame.right && r.top >= frame.top && r.bottom <= frame.bottom;
	};`

func evaluate[T any](b *tab, js string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T]("{"+shorthands+js+"}"))
	require.NoError(b.t, err, js)
	return value
}

func (b *tab) until(js string, holds func(string) bool, want string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * ms) {
		got := evaluate[string](b, "String("+js+")")
		if holds(got) {
			return
		}
		require.True(b.t, time.Now().Before(deadline), "%s\n  is: %s\nwant: %s", js, got, want)
	}
}

// is waits until the JavaScript has the wanted value.
func (b *tab) is(js string, want any) {
	b.t.Helper()
	b.until(js, func(got string) bool { return got == fmt.Sprint(want) }, fmt.Sprint(want))
}

// shows waits until the selected elements, joined by |, hold the text.
func (b *tab) shows(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("texts(%q)", selector), func(got string) bool { return strings.Contains(got, text) }, text)
}

// middle is the middle of the element that the JavaScript gives.
func (b *tab) middle(js string) (x, y float64) {
	b.t.Helper()
	at := evaluate[[2]float64](b, "const r = ("+js+").getBoundingClientRect(); [r.x + r.width / 2, r.y + r.height / 2]")
	return at[0], at[1]
}

func (b *tab) click(js string) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(b.middle(js)))
}

func (b *tab) press(id string) {
	b.t.Helper()
	b.click(fmt.Sprintf("document.getElementById(%q)", id))
}

// shoot saves a screenshot in the folder that PAGE_SHOTS names, if any.
func (b *tab) shoot(name string) {
	if dir := os.Getenv("PAGE_SHOTS"); dir != "" {
		png := must(chromedp.Run(b.ctx, chromedp.CaptureScreenshot()))
		require.NoError(b.t, os.WriteFile(filepath.Join(dir, name+".png"), png, 0o644))
	}
}
