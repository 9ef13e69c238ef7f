package monitor_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/monitor"
	"bt_executor/internal/monitor/page"
	"bt_executor/internal/monitor/record"
	"bt_executor/internal/monitor/story"
)

const (
	firstRecording = "record/testdata/version1.jsonl"
	crashRecording = "record/testdata/crash.jsonl"
)

func TestThePagesReplay(t *testing.T) {
	inOneBrowser(t, map[string]func(*testing.T, context.Context){
		"goes from stop to stop":          replayGoesFromStopToStop,
		"shows a crash, and other runs":   replayShowsACrash,
		"has a link for a moment":         replayHasLinks,
		"tells stops that are close":      replayTellsCloseStops,
		"outlives a step of the clock":    replayOutlivesAClockStep,
		"opens on a tree that has exited": replayOpensOnTheTree,
	})
}

func openRuns(t *testing.T, browser context.Context, paths ...string) *tab {
	warn := func(text string) { t.Error(text) }
	var runs []page.Run
	for _, run := range must(record.Find(paths, warn)) {
		runs = append(runs, page.Run{ID: run.ID, Label: run.String(), Node: run.Node, Before: "Before that: a crash", Read: func(take func(*story.Entry) error) error { return run.Read(take, warn) }})
	}
	server := must(page.Serve(anyPort, page.Recorded(runs)))
	t.Cleanup(func() { server.Close(context.Background()) })
	b := openTab(t, browser, server.URL())
	b.is(`texts("#link")`, "recording")
	b.drawn()
	return b
}

func openRecording(t *testing.T, browser context.Context) *tab {
	return openRuns(t, browser, firstRecording)
}

func replayGoesFromStopToStop(t *testing.T, browser context.Context) {
	b := openRecording(t, browser)
	b.shows("#stop", "halted: interrupt signal received; goal ended 24 ms later") // it opens at the last stop
	for _, stop := range []string{"ReturnToBase succeeded", "ReturnToBase halted: CheckEmergency", "CheckBattery succeeded", obstacleHalt} {
		b.press("previous-stop")
		b.shows("#stop", stop)
	}
	b.is(`texts(".node.halted b")`, "NavigateToGoal")
	b.is(`texts("#now")`, "Nothing is running. The tree succeeded: CheckObstacle succeeded (0.32 m < 0.5 m)")
	b.shows("#inputs", "0.32 m")
	b.shows("#clock", "20:41:51.4")
	b.shoot("replay")

	b.tabTo("#slider")
	b.keys(kb.ArrowRight + kb.ArrowRight + kb.ArrowLeft)
	b.shows("#clock", "20:41:52.4")
	b.press("play")
	b.shows("#lines", "20:41:52.486NavigateToGoal started")
	b.press("play")
	b.is(`texts("#play")`, "Play")
	b.tabTo("#slider")
	b.keys(kb.Home)
	b.shows("#stop", "No stop so far.\nBefore that: a crash")
	b.keys(kb.End)
	b.is(`texts("#state, #now")`, "finalized|The executor has shut down")
}

func replayShowsACrash(t *testing.T, browser context.Context) {
	b := openRuns(t, browser, firstRecording, crashRecording)
	b.is(`texts("#state, #now")`, "gone|The executor is gone: it crashed or was killed")
	b.shows("#stop", "its guardian took over goal 8860d7e0 of NavigateToGoal; goal ended 22 ms later")
	b.shows("#lines", "the guardian asked to cancel")
	b.is(`all(".node.running, .goal.open").length`, 0)
	b.is(`inView("NavigateToGoal")`, true)
	b.shoot("crash")

	b.press("previous-stop")
	b.shows("#stop", "stale: no message for more than 1s); goal ended 2.6 s later")
	b.tabTo("#runs")
	b.keys(kb.ArrowDown)
	require.Eventually(t, func() bool { // no script can be run while the page loads
		title, _ := chromedp.Run(b.ctx, chromedp.Title())
		return title == "/bt_executor"
	}, patience, 20*ms)
	b.shows("#stop", "interrupt signal received")
	b.is(focused, "runs")
}

func replayHasLinks(t *testing.T, browser context.Context) {
	b := openRuns(t, browser, crashRecording)
	b.press("previous-stop")
	b.press("previous-stop")
	b.shows("#stop", "CheckEmergency")
	b.is(`location.href === all("#moment")[0].href`, true)
	const shown = `texts("#clock, #now, #stop")`
	openTab(t, browser, evaluate[string](b, "location.href")).is(shown, evaluate[string](b, shown))
	openTab(t, browser, evaluate[string](b, "location.origin")+"#run=another&at=1").shows("#now", "The run that this link names is not here")
}

// recorded plays something, and returns the folder with its recording.
func recorded(t *testing.T, xml string, play func(r *live)) string {
	dir := t.TempDir()
	r := liveRig(t, xml, monitor.Options{Recording: record.In(dir, "/bt")})
	r.do(func() {
		play(r)
		r.State(story.Finalized, "")
		r.SetTree(nil)
	})
	require.NoError(t, r.stop())
	return dir
}

func replayTellsCloseStops(t *testing.T, browser context.Context) {
	b := openRuns(t, browser, recorded(t, mission, func(r *live) {
		for i := range 3 {
			delete(r.answers, "CheckObstacle")
			r.tick()
			r.answers["CheckObstacle"] = answer{bt.Success, fmt.Sprint("number ", i)}
			r.tick()
		}
	}))
	for i := 2; i >= 0; i-- {
		b.is(`texts(".node.halted b")`, "NavigateToGoal")
		b.shows("#stop", fmt.Sprint("number ", i))
		b.press("previous-stop")
	}
}

func replayOpensOnTheTree(t *testing.T, browser context.Context) {
	b := openRuns(t, browser, recorded(t, mission, func(r *live) {
		r.tick()
		r.answers["NavigateToGoal"] = answer{status: bt.Success}
		r.tick()
	}))
	b.is(`texts("#now")`, "Nothing is running. The tree succeeded: NavigateToGoal succeeded")
	b.is(`all(".node").length`, 6)
	openRuns(t, browser, recorded(t, mission, func(*live) {})).is(`all(".node").length`, 6) // with no stop
}

func replayOutlivesAClockStep(t *testing.T, browser context.Context) {
	whole := string(must(os.ReadFile(crashRecording)))
	step := strings.Index(whole, `{"time":"2026-12-31T03:14:54.931`)
	path := filepath.Join(t.TempDir(), "stepped.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(whole[:step], "2026-12-31", "1970-01-01")+whole[step:]), 0o644))
	b := openRuns(t, browser, path)
	b.is(`Math.round(all("#slider")[0].max / 1000)`, 12)
	b.shows("#lines", "the clock jumped from 1970-01-01 03:14:54 to 2026-12-31 03:14:54")
	b.press("previous-stop")
	b.press("previous-stop")
	b.tabTo("#slider")
	b.keys(strings.Repeat(kb.ArrowRight, 3))
	b.is(`texts("#clock, #stop-when")`, "2026-12-31 03:14:55.9|03:14:52.885, 3.0 s ago")
}
