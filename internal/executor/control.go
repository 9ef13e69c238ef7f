package executor

import (
	"cmp"
	"errors"
	"fmt"

	"bt_executor/internal/executor/holds"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/lifecycle"
	"bt_executor/internal/ros/rosmsg"
)

// This file serves the lifecycle, ~/pause, ~/resume, ~/reload, ~/reset and ~/goal.

func (e *Executor) serveControl() (err error) {
	e.lifecycle, err = lifecycle.Serve(e.node, lifecycle.Options{
		Bond:       e.params.Bool("bond"),
		Configure:  e.configure,
		Activate:   e.activate,
		Deactivate: func(done func(error)) { e.windDown("the node was deactivated", Inactive, done) },
		Cleanup: func(done func(error)) {
			e.unload()
			e.setState(Unconfigured, "")
			done(nil)
		},
		Shutdown: func(done func(error)) {
			e.windDown("the node was shut down", Finalized, func(err error) {
				e.unload()
				e.reporter.publish() // there may be no later turn
				done(err)
			})
		},
	})
	return errors.Join(err, e.serveTrigger("~/pause", e.pause), e.serveTrigger("~/resume", e.resume))
}

// serveMission offers what a front end has no use for.
func (e *Executor) serveMission() error {
	if e.opts.Front != nil {
		return nil
	}
	_, err := e.node.Subscribe("~/goal", "geometry_msgs/msg/PoseStamped", ros.Reliable, func(pose rosmsg.Message) { e.Supply(goalKey, pose) })
	return errors.Join(err, e.serveTrigger("~/reload", e.reload(false)), e.serveTrigger("~/reset", e.reload(true)), e.serveOrders())
}

func (e *Executor) configure(done func(error)) {
	configured := func() {
		e.setState(Inactive, "")
		done(nil)
	}
	e.load(false, func(_ string, err error) {
		switch {
		case err != nil:
			done(err)
		case e.opts.Front != nil:
			e.opts.Front.Configure(e, configured)
		default:
			configured()
		}
	})
}

func (e *Executor) activate(done func(error)) {
	begin := func(err error) {
		if err = cmp.Or(e.refusal, err); err == nil {
			e.active, e.activated = true, true
			e.mend()
			e.prepareComing() // from the state file
			e.proceed("")
		}
		done(err)
	}
	switch {
	case e.refusal != nil:
		done(e.refusal)
	case e.opts.Front != nil:
		e.opts.Front.Activate(begin)
	default:
		e.wantMain(e.worksAtActivation())
		begin(nil)
	}
}

// deactivate halts the tree, which stays so until the next activation.
func (e *Executor) deactivate(why string) {
	if e.active {
		if e.active = false; e.opts.Front != nil {
			e.opts.Front.Deactivate(why)
		}
		if e.suspend(why); e.saver != nil && e.endReason != "" { // the next start goes on with them
			e.interruptOrder(why)
		} else {
			e.endOrders(why)
		}
		e.proceed(why)
		e.setState(Stopping, why)
	}
}

// windDown never fails the transition: the tree is halted either way, and the ledger keeps cancelling.
func (e *Executor) windDown(why string, to State, done func(error)) {
	e.deactivate(why)
	e.awaitStop(func() {
		e.cutCleanUps(why + ", and stop_timeout has passed")
		e.ticker.stop()
	}, func(err error) {
		if err != nil {
			e.log.Error(err.Error())
		}
		e.saver.save(func() {
			e.awaitAnswers(func() {
				e.setState(to, e.endReason)
				done(nil)
			})
		})
	})
}

// awaitAnswers calls done once the callers of the orders that have ended know that, and users' functions have cleaned up.
func (e *Executor) awaitAnswers(done func()) {
	if e.unanswered == 0 && !e.functions.Ending() {
		done()
	} else {
		e.node.Loop.After(pollGap, func() { e.awaitAnswers(done) })
	}
}

// serveTrigger offers a std_srvs/Trigger whose message is the answer, or the error.
func (e *Executor) serveTrigger(name string, act func(answer func(string, error))) error {
	_, err := e.node.Serve(name, "std_srvs/srv/Trigger", func(_ rosmsg.Message, reply func(rosmsg.Message)) {
		act(func(message string, err error) {
			if err != nil {
				message = err.Error()
				e.log.Error(name + ": " + message)
			}
			reply(rosmsg.Message{"success": err == nil, "message": message})
		})
	})
	return err
}

// pause answers once the clean-ups and the goals have ended, and a restart would find the node paused.
func (e *Executor) pause(answer func(string, error)) {
	e.paused = "~/pause was called"
	e.proceed("")
	e.keepHolds(func(unkept error) {
		e.awaitStop(func() {}, func(err error) {
			if e.paused == "" {
				err = errors.New("~/resume was called before the goals had ended")
			}
			switch {
			case unkept != nil:
				answer("paused, but "+unkept.Error(), err)
			case e.cleansUp():
				answer("paused, but a clean-up is still running", err)
			default:
				answer("paused", err)
			}
		})
	})
}

func (e *Executor) resume(answer func(string, error)) {
	held := e.paused != "" || e.operator.LeftTo() != ""
	switch {
	case !e.active:
		answer("", fmt.Errorf("the node is %s; activate it with ros2 lifecycle", e.state))
	case !held && (e.state == Running || e.state == Starting || len(e.coming) > 0):
		answer("already running", nil)
	case !held && e.opts.Front != nil:
		answer("not paused", nil)
	case !held && e.document.MainTree() == "":
		answer("", errors.New("the file has no main tree; name one in main_tree, or use ~/execute_tree"))
	default:
		// A hold is only undone. Otherwise nothing was running, and the main tree is meant.
		if !held {
			e.wantMain(true)
			e.mend()
		}
		e.paused = ""
		e.operator.TakeBack()
		e.proceed("~/resume was called")
		e.keepHolds(func(error) { answer(string(e.state), nil) })
	}
}

// keepHolds notes for the next start what holds the robot, and then calls done.
func (e *Executor) keepHolds(done func(error)) {
	if e.opts.KeepHolds == nil {
		done(nil)
		return
	}
	e.opts.KeepHolds(holds.Holds{Paused: e.paused, LeftTo: e.operator.LeftTo(), Stops: e.conditions.Stops}, func(err error) {
		e.node.Loop.Post(func() {
			e.warn(err)
			done(err)
		})
	})
}

// reload returns the service that reads the files again. Unless afresh is set, the main tree keeps its place.
func (e *Executor) reload(afresh bool) func(answer func(string, error)) {
	return func(answer func(string, error)) {
		if e.document == nil {
			answer("", fmt.Errorf("the node is %s; configure it with ros2 lifecycle", e.state))
			return
		}
		e.load(afresh, func(kept string, err error) {
			switch {
			case err != nil:
				answer("", fmt.Errorf("nothing was changed: %w", err))
				return
			case e.order != nil:
				kept = "the order that is running keeps the old trees until it ends; then " + kept
			}
			e.saver.save(func() { answer("reloaded; "+kept, nil) })
		})
	}
}
