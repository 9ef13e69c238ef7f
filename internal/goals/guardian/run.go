package guardian

import (
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"bt_executor/internal/goals/journal"
	"bt_executor/internal/heap"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosout"
)

const (
	repliesDescriptor = 3
	pulseDescriptor   = 4
	// exitWait is how long the way out may take, should the console or the middleware be stuck.
	exitWait = 2 * time.Second
)

// Run is the whole life of a process that Exec started, and an error in any other.
// It logs its own failures, and reports whether it left no goal that may be running.
func Run(dial ros.Dialer, console io.Writer, observe func(json.RawMessage) Observer) (clean bool, err error) {
	// What stops the executor often reaches its children too. This process ends when it has.
	// SIGABRT is what systemd's watchdog sends to a whole service; C's abort still ends the process.
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGABRT, syscall.SIGPIPE, syscall.SIGTSTP)
	// A name of its own, so that killing the executor by name spares it.
	_ = os.WriteFile("/proc/self/comm", []byte("bt_guardian"), 0)

	var stat syscall.Stat_t
	if syscall.Fstat(repliesDescriptor, &stat) != nil || stat.Mode&syscall.S_IFMT != syscall.S_IFIFO {
		return false, errors.New("the guardian is started by the executor, not by hand")
	}
	pulse, err := mapPulse(os.NewFile(pulseDescriptor, "pulse"))
	if err != nil {
		return false, err
	}
	// Waiting in Go's poller costs a fraction of the CPU that a blocking read does.
	_ = syscall.SetNonblock(syscall.Stdin, true)
	orders := json.NewDecoder(os.NewFile(uintptr(syscall.Stdin), "orders"))
	var setup Setup
	if orders.Decode(&setup) != nil {
		return true, nil // the executor died before it had any goal
	}
	if setup.NoConsole {
		console = io.Discard
	}
	// The underscore hides it from `ros2 node list`, and from tools that would wait for its parameters.
	self := setup.Executor
	self.Name = "_" + self.Name + "_guardian"
	logs := rosout.New(console, rosout.Options{Name: rosout.LoggerName(self), Level: setup.LogLevel})
	defer logs.Close(exitWait)
	log := slog.New(logs)

	l := loop.NewReal()
	heap.Trim(l)
	outcome := make(chan error, 2)
	var g *Guardian
	observer := observe(setup.Observer)
	go func() {
		for {
			var order Order
			if orders.Decode(&order) != nil {
				break
			}
			l.Post(func() { g.Take(order) })
		}
		l.Post(func() { g.Orphaned() })
		var turning atomic.Bool
		for turning.Store(true); turning.Swap(false); time.Sleep(Patience) {
			l.Post(func() { turning.Store(true) })
		}
		outcome <- errors.New("the middleware is stuck, so the executor's goals may still be running")
	}()
	go func() {
		node, err := ros.NewNode(l, dial, ros.Options{Identity: self, Log: log})
		if err != nil {
			outcome <- err
			return
		}
		if !setup.NoRosout {
			if err := logs.Attach(node); err != nil {
				log.Warn(err.Error())
			}
		}
		var failure error
		g = New(node, pulse, reply, func(err error) {
			failure = err
			l.Stop()
		})
		g.observer = observer
		l.Run()
		observer.Close(failure)
		if g.tookOver && failure == nil {
			journal.Strike(setup.Journal, g.open)
		}
		outcome <- errors.Join(failure, node.Close())
	}()
	if err := <-outcome; err != nil {
		log.Error(err.Error())
		return false, nil
	}
	return true, nil
}

// reply fails only when the executor is dead, which the end of the orders tells too.
func reply(r Reply) {
	text, _ := json.Marshal(r) // which has only plain fields
	_, _ = syscall.Write(repliesDescriptor, text)
}
