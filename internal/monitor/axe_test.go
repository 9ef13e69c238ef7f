package monitor_test

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
)

// violations runs all of axe-core's default rules, and the one for the size of targets.
const violations = `axe.run({ resultTypes: ["violations"], preload: false, rules: { "target-size": { enabled: true } } }).then(
	({ violations }) => violations.flatMap((rule) => rule.nodes.map((node) => [rule.id, node.target, node.failureSummary].join(": "))))`

func TestThePageIsAccessible(t *testing.T) {
	axe, err := os.ReadFile("../../.tools/axe.min.js")
	if err != nil {
		t.Skip("THE PAGE'S ACCESSIBILITY IS NOT TESTED: run .ci/fetch-axe, as make test does")
	}
	audit := func(b *tab, name string) {
		must(chromedp.Run(b.ctx, chromedp.Evaluate[bool](string(axe)+";true")))
		for _, size := range []screen{desktop, phone} {
			b.resize(size)
			for _, scheme := range []string{"light", "dark"} {
				b.prefer(scheme)
				b.drawn()
				view := fmt.Sprint(name, "-", size.width, "-", scheme)
				b.shoot(view)
				assert.Empty(b.t, must(chromedp.Run(b.ctx, chromedp.Evaluate[[]string](violations, chromedp.EvalAwaitPromise))), view)
			}
		}
	}
	inOneBrowser(t, map[string]func(*testing.T, context.Context){
		"live with its cards open, and then lost": func(t *testing.T, browser context.Context) {
			r, b := openCrowded(t, browser)
			r.do(func() {
				r.answers["CheckEmergency"] = answer{bt.Success, "the button is pressed"}
				r.tick()
			})
			b.shows(".node.halted", "NavigateToGoal")
			b.drawn()
			b.click(`node("Brake")`)
			b.shows("#details", "Brake")
			b.click(`all(".goal")[0]`)
			b.shows("#goal-details", "succeeded")
			audit(b, "live")
			require.NoError(t, r.stop())
			b.is(`document.body.classList.contains("lost")`, true)
			audit(b, "lost")
		},
		"in a replay": func(t *testing.T, browser context.Context) {
			b := openRecording(t, browser)
			b.is(`["warn", "error"].map((className) =>
				all("#now")[0].appendChild(Object.assign(document.createElement("li"), { className, textContent: "A line of this level" }))
			).map((line) => getComputedStyle(line, "::before").content)`, `"!","✕"`)
			audit(b, "replay")
		},
	})
}
