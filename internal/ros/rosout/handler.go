// Package rosout logs as a ROS node does: to the console and to /rosout.
// It may import ros and rosmsg.
package rosout

import (
	"context"
	"io"
	"log/slog"
	"strings"
	"sync"
	"time"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// LevelFatal is ROS's highest severity.
const LevelFatal = slog.LevelError + 4

// topicDepth is how many messages ROS keeps on /rosout for a late subscriber.
const topicDepth = 1000

// Options says what a Handler logs, and under which name.
type Options struct {
	Name  string       // see LoggerName
	Level slog.Leveler // default: info
	// Now stamps the lines; nil means the machine's clock, which ROS uses even under use_sim_time.
	Now func() time.Time
	// Sync writes each line before Handle returns, however long that takes. It is for virtual time.
	Sync bool
}

// Handler is a slog.Handler for any goroutine. It never waits for its console, unless Sync is set.
type Handler struct {
	*outputs
	attrs string // already formatted
	group string // "" or "a.b."
}

// outputs is what a Handler shares with those derived from it.
type outputs struct {
	opts    Options
	console *console

	mu     sync.Mutex
	topic  *ros.TopicWriter
	unsent []rosmsg.Message // logged before Attach
}

// LoggerName is ROS's name for a node's logger, such as robot1.bt_executor.
func LoggerName(id ros.Identity) string {
	return strings.ReplaceAll(strings.TrimPrefix(id.FullName(), "/"), "/", ".")
}

// New returns a handler that writes lines to w. Close it when done.
func New(w io.Writer, opts Options) *Handler {
	if opts.Level == nil {
		opts.Level = slog.LevelInfo
	}
	if opts.Now == nil {
		opts.Now = time.Now
	}
	return &Handler{outputs: &outputs{opts: opts, console: newConsole(w, opts)}}
}

// Attach starts publishing on /rosout, beginning with what was logged so far.
func (h *Handler) Attach(node *ros.Node) error {
	topic, err := node.Advertise("/rosout", "rcl_interfaces/msg/Log", ros.QoS{Latched: true, Depth: topicDepth})
	if err != nil {
		return err
	}
	h.mu.Lock()
	unsent := h.unsent
	h.topic, h.unsent = topic, nil
	h.mu.Unlock()
	for _, message := range unsent {
		if err := topic.Write(message); err != nil {
			return err
		}
	}
	return nil
}

// Dropped counts the lines that a stalled console never got.
func (h *Handler) Dropped() int { return h.console.droppedLines() }

// Close gives the console up to limit to take the lines that are waiting, and
// reports whether it did. Later lines do not reach it.
func (h *Handler) Close(limit time.Duration) (flushed bool) { return h.console.close(limit) }

// Enabled implements slog.Handler.
func (h *Handler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= h.opts.Level.Level()
}

// Handle implements slog.Handler. Attributes follow the text as key=value.
func (h *Handler) Handle(_ context.Context, record slog.Record) error {
	text := record.Message + h.attrs
	record.Attrs(func(a slog.Attr) bool {
		text += formatAttr(h.group, a)
		return true
	})
	text, now := shorten(text), h.opts.Now()
	h.console.put(formatLine(record.Level, now, h.opts.Name, text))
	_, number := severity(record.Level)
	return h.publish(rosmsg.Message{"stamp": rosmsg.Stamp(now), "level": number, "name": h.opts.Name, "msg": text})
}

// publish does not go through the loop, so that the last words of a process are heard too.
func (o *outputs) publish(message rosmsg.Message) error {
	o.mu.Lock()
	topic := o.topic
	if topic == nil && len(o.unsent) < topicDepth {
		o.unsent = append(o.unsent, message)
	}
	o.mu.Unlock()
	if topic == nil {
		return nil
	}
	return topic.Write(message)
}

// WithAttrs implements slog.Handler.
func (h *Handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	derived := *h
	derived.attrs += formatAttr(h.group, slog.Attr{Value: slog.GroupValue(attrs...)})
	return &derived
}

// WithGroup implements slog.Handler.
func (h *Handler) WithGroup(name string) slog.Handler {
	derived := *h
	derived.group = within(h.group, name)
	return &derived
}
