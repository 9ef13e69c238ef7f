package cli

import (
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"

	"bt_executor/internal/executor"
	"bt_executor/internal/loop"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/ros"
)

const (
	// feedsPerLimit is how often the watchdog is fed within WatchdogSec, so that a short stall does not use that up.
	feedsPerLimit = 4
	// maxStatus is in characters. systemd drops a message of over 4096 bytes whole.
	maxStatus = 500
)

// systemd tells the service manager how the node is. Call it on the loop. A nil one, as outside a service, does nothing.
type systemd struct {
	// Each holds what is yet to be sent, since a send blocks while systemd's queue is full.
	phase, status, feed chan string
	done, sent          chan struct{}
}

// notifySystemd starts feeding the watchdog from the node's loop, and adds to opts what follows the executor's state.
func notifySystemd(node *ros.Node, opts *executor.Options) *systemd {
	if os.Getenv("NOTIFY_SOCKET") == "" {
		return nil
	}
	s := &systemd{phase: make(chan string, 2), status: make(chan string, 1), feed: make(chan string, 1), done: make(chan struct{}), sent: make(chan struct{})}
	go s.send(node.Log)
	switch limit, err := daemon.SdWatchdogEnabled(false); {
	case err != nil:
		node.Log.Warn("cannot feed systemd's watchdog: " + err.Error())
	case limit > 0:
		loop.Roughly(node.Loop, max(limit/feedsPerLimit, time.Millisecond), func() { replace(s.feed, daemon.SdNotifyWatchdog) })
	}
	next := opts.OnEntry
	opts.OnEntry = func(entry story.Entry) {
		if entry.Kind == story.KindState {
			text := []rune(strings.TrimPrefix(entry.Line(), "the executor is "))
			replace(s.status, "STATUS="+string(text[:min(len(text), maxStatus)]))
		}
		if next != nil {
			next(entry)
		}
	}
	return s
}

// ready and stopping are each called at most once.
func (s *systemd) ready() {
	if s != nil {
		s.phase <- daemon.SdNotifyReady
	}
}

func (s *systemd) stopping() {
	if s != nil {
		s.phase <- daemon.SdNotifyStopping
	}
}

// close lets the last messages leave: a tree may end at once, and a service that exits before it was ready has failed.
func (s *systemd) close() {
	if s == nil {
		return
	}
	close(s.done)
	select {
	case <-s.sent:
	case <-time.After(consoleWait):
	}
}

func (s *systemd) send(log *slog.Logger) {
	defer close(s.sent)
	for failing := false; ; {
		var message string
		select {
		case message = <-s.phase:
		case message = <-s.status:
		case message = <-s.feed:
		case <-s.done:
			if len(s.phase)+len(s.status) > 0 {
				continue
			}
			return
		}
		_, err := daemon.SdNotify(false, message)
		if err != nil && !failing {
			log.Warn("cannot notify systemd: " + err.Error())
		}
		failing = err != nil
	}
}

// replace leaves a message in place of any that is still waiting. There must be only one sender.
func replace(waiting chan string, message string) {
	select {
	case <-waiting:
	default:
	}
	waiting <- message
}
