package soak

import (
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"bt_executor/internal/bt"
	"bt_executor/internal/executor"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/params"
)

// executorProcess is the real node.
type executorProcess struct {
	*client
	executor *executor.Executor
	params   *params.Set
	guardian *guardianProcess // the latest; may be nil
	sensors  *sensors         // nil unless the tree reads topics

	pause, resume ros.Client
	latest        map[int]*goal // that each leaf has sent, by its UID
	stopping      bool
}

// startAgain starts an executor after a time, unless there is one by then.
func (w *world) startAgain(after time.Duration) {
	w.loop.After(after, func() {
		if w.executor == nil {
			w.startExecutor()
		}
	})
}

func (w *world) startExecutor() {
	e := &executorProcess{client: w.newClient("executor"), params: executor.Parameters(), latest: map[int]*goal{}}
	w.executor = e
	for _, record := range w.disk.records {
		w.tally[recoveredFromJournal]++
		e.keeps[w.goals[record.ID]] = true
	}
	must(e.params.Apply(append(w.inputs.parameters(),
		params.Override{Name: "tree", Value: w.shape.file}, params.Override{Name: "blackboard.base", Value: "-1;0;0"},
		params.Override{Name: "guardian", Value: w.guarded}, params.Override{Name: "run_main_tree", Value: !w.halted},
		// At a low rate, a tick that nothing asked for does not make up for one that should have been.
		params.Override{Name: "tick_rate", Value: pick(w.dice, 1.0, 3.0)},
	)))
	e.executor = must(executor.New(e.join("bt_executor"), executor.Options{
		Params: e.params, Journal: journal{e.client}, Recovered: slices.Clone(w.disk.records), Guardian: e.launchGuardian,
		OnEntry: e.read, Random: w.dice,
	}))
	trigger := func(name string) ros.Client {
		return must(e.conn.Connect(ros.Service{Name: "/bt_executor/" + name, Type: "std_srvs/srv/Trigger"}, func(bool) {}))
	}
	e.pause, e.resume = trigger("pause"), trigger("resume")
	if w.shape.sensors {
		e.sensors = newSensors(e)
		e.sensors.show(w.inputs)
	}
	e.executor.Start(check)
}

// read follows the story, which is how the judge learns which leaf a goal is for.
func (e *executorProcess) read(entry story.Entry) {
	w := e.w
	if entry.Kind == story.KindState && entry.State == string(executor.Paused) && !w.halted {
		w.tally[leftToOperator]++
		e.After(w.within(100*ms, time.Second), func() {
			if !w.halted {
				e.call(e.resume)
			}
		})
	}
	if last := e.latest[entry.UID]; last != nil && last.server.action == followPath && entry.Change != nil {
		w.judgeResult(last, entry.Change)
	}
	if entry.Goal == nil {
		return
	}
	switch step, detail := entry.Goal.Step, entry.Goal.Detail; {
	case step == ledger.Sent:
		g := w.goals[uuid.MustParse(entry.Goal.ID)]
		g.leaf, e.latest[entry.UID] = entry.UID, g
	case step == ledger.Adopted && strings.Contains(detail, "presumed over"):
		w.tally[presumedOverButRunning]++
	case step == ledger.NotSent && strings.Contains(detail, "did not end"):
		w.tally[handoverTimedOut]++
	}
}

func (e *executorProcess) call(service ros.Client) {
	must(service.Call([]byte{0, 1, 0, 0, 0}, func(ros.Sample) {}))
}

// halt pauses the node, as soon as it has the service.
func (e *executorProcess) halt() { e.After(e.w.lasts(time.Second), func() { e.call(e.pause) }) }

// wants reports whether g is the latest goal of a leaf that is running, and nobody has tried to cancel it.
func (e *executorProcess) wants(g *goal) bool {
	if g.sentBy != e.client || g.cancelsSent > 0 || e.stopping {
		return false
	}
	return g.leaf == 0 || e.latest[g.leaf] == g && e.executor.Tree().Nodes()[g.leaf-1].Status() == bt.Running
}

// stall stops the process for a while, as SIGSTOP does.
func (e *executorProcess) stall() {
	if e.stalled {
		return
	}
	w, d := e.w, e.w.outage()
	w.say("%s stalls for %v", e.name, d)
	w.tally[stalls]++
	e.stalled = true
	e.Freeze()
	w.loop.After(d, func() {
		e.stalled = false
		e.Thaw()
	})
}

// crash kills the executor. If its guardian survives, there may be no next start to help it.
func (e *executorProcess) crash() {
	w, g := e.w, e.guardian
	w.say("%s is killed", e.name)
	e.exit(false)
	w.executor = nil
	if g != nil && w.chance(0.2) {
		g.Kill()
	}
	if g != nil && g.alive {
		if w.loop.After(w.upTo(5*ms), g.Release); w.chance(0.6) {
			return
		}
	}
	w.startAgain(w.outage())
}

// terminate is SIGTERM.
func (e *executorProcess) terminate() {
	w := e.w
	if e.stopping || e.stalled {
		return
	}
	w.say("%s is told to stop", e.name)
	e.stopping = true
	w.lasts(5 * time.Second) // stop_timeout
	e.executor.Stop("SIGTERM", func(unsettled error) {
		w.say("%s exits: %v", e.name, unsettled)
		if unsettled == nil {
			w.judgeCleanExit(e.client)
		}
		// The journal is closed first.
		e.After(w.disk.busyTo.Sub(w.now()), func() {
			e.exit(true)
			w.executor = nil
			w.startAgain(w.outage())
		})
	})
}
