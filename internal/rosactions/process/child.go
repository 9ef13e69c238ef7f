package process

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"bt_executor/internal/loop"
	"bt_executor/internal/rosactions/function"
)

// This file is one life of a program, on goroutines of its own. The loop only adds to its queue.

const (
	// loadLimit leaves a small computer the time to import a large library.
	loadLimit = 30 * time.Second
	// exitWait is how long a child has to end by itself, and dumpWait to write its stacks.
	exitWait, dumpWait = 1500 * time.Millisecond, 200 * time.Millisecond
	maxStacks          = 256 << 10
)

// errDismissed is the cause of an end that is in order.
var errDismissed = errors.New("its process is no longer needed")

type child struct {
	*Program
	bridge *loop.Bridge
	born   int64           // on virtual time
	ctx    context.Context //nolint:containedctx // it is the process's life
	end    context.CancelCauseFunc
	// loaded is closed once declaration or failure is set.
	loaded      chan struct{}
	declaration report
	failure     *death

	mu      sync.Mutex
	queue   []order
	started map[uint64]*function.Run // for their outputs
	queued  chan struct{}

	state // the loop's
}

// death is why a child has ended.
type death struct {
	why, stacks string
}

func (p *Program) prepare() *child {
	c := &child{Program: p, loaded: make(chan struct{}), started: map[uint64]*function.Run{}, queued: make(chan struct{}, 1)}
	c.bridge = loop.NewBridge(p.set.loop, p.set.life.Done())
	c.ctx, c.end = context.WithCancelCause(p.set.life)
	return c
}

func (c *child) launch() {
	if c.set.virtual() {
		c.born = c.set.loop.Now().UnixNano()
	}
	c.set.children.Go(func() {
		d := c.live()
		if c.end(errDismissed); c.declaration.Type == "" {
			c.failure = &d
			close(c.loaded)
			return
		}
		c.tell(func() { c.died(d) })
		c.bridge.Rest()
	})
}

// tell does nothing for a program that is only described.
func (c *child) tell(f func()) {
	if c.set.loop != nil {
		c.bridge.Tell(f)
	}
}

// live lasts as long as the process.
func (c *child) live() death {
	var ours, theirs [4]*os.File // orders, reports, stacks and prints
	err := context.Cause(c.ctx)
	for i := 0; i < len(ours) && err == nil; i++ {
		if ours[i], theirs[i], err = os.Pipe(); i == 0 {
			ours[i], theirs[i] = theirs[i], ours[i]
		}
	}
	defer closeAll(ours[:])
	cmd := command(c.set.virtual())
	cmd.ExtraFiles, cmd.Stdout, cmd.Stderr = theirs[:3], theirs[3], theirs[3]
	var killGroup func()
	if err == nil {
		killGroup, err = startInGroup(cmd)
	}
	if closeAll(theirs[:]); err != nil {
		return death{why: "cannot run Python: " + err.Error()}
	}

	var stacks []byte
	var readers sync.WaitGroup
	readers.Go(func() { c.read(ours[1]) })
	readers.Go(func() { stacks, _ = io.ReadAll(io.LimitReader(ours[2], maxStacks)) })
	readers.Go(func() { c.set.relay(c.file, ours[3]) })
	go c.write(ours[0])
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // its state says it all
		close(exited)
	}()

	why := c.supervise(cmd.Process, ours[0], exited)
	killGroup()
	_ = cmd.Process.Kill() // should it have left the group
	<-exited
	for _, pipe := range ours[1:] { // a process that has left the group may hold them open
		_ = pipe.SetReadDeadline(time.Now().Add(dumpWait))
	}
	readers.Wait()
	return death{cmp.Or(why, "its process ended: "+cmd.ProcessState.String()), string(stacks)}
}

func closeAll(files []*os.File) {
	for _, f := range files {
		_ = f.Close() // they are pipes, or nil
	}
}

// supervise returns once the process has exited, or is to be killed; then with why.
func (c *child) supervise(process *os.Process, orders io.Closer, exited <-chan struct{}) (why string) {
	select {
	case <-exited:
		return ""
	case <-c.ctx.Done():
	}
	cause, wait := context.Cause(c.ctx), dumpWait
	if errors.Is(cause, errDismissed) || errors.Is(cause, context.Canceled) {
		wait, _ = exitWait, orders.Close()
	} else {
		_ = process.Signal(syscall.SIGUSR1)
	}
	select {
	case <-exited:
	case <-time.After(wait):
	}
	return cause.Error()
}

// send never waits.
func (c *child) send(o order) {
	c.mu.Lock()
	if c.queue = append(c.queue, o); o.starts != nil {
		c.started[o.Run] = o.starts
	}
	c.mu.Unlock()
	select {
	case c.queued <- struct{}{}:
	default:
	}
}

// finish returns a run that has been started, only once.
func (c *child) finish(id uint64) *function.Run {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer delete(c.started, id)
	return c.started[id]
}

func (c *child) write(pipe io.Writer) {
	for queue := []order{{Type: "load", Version: version, File: c.file, Source: c.source, Virtual: c.set.virtual(), Now: c.born}}; ; {
		for _, o := range queue {
			if line, err := encode(o); err != nil {
				c.refuse(o, err)
			} else if _, err := pipe.Write(line); err != nil {
				return
			}
		}
		select {
		case <-c.queued:
		case <-c.ctx.Done():
			return
		}
		c.mu.Lock()
		queue, c.queue = c.queue, nil
		c.mu.Unlock()
	}
}

func encode(o order) ([]byte, error) {
	if r := o.starts; r != nil {
		values, err := r.Inputs()
		if err != nil {
			return nil, err
		}
		inputs := make(map[string]any, len(values))
		for i, value := range values {
			if value != nil {
				inputs[r.Function.Inputs[i].Name] = value
			}
		}
		o.Inputs = toWire(inputs)
	}
	message, err := function.Plain(o.Message)
	if err != nil {
		return nil, err
	}
	o.Message = toWire(message)
	line, err := json.Marshal(o)
	if len(line) >= maxLine {
		err = fmt.Errorf("the values take more than %d MiB, which is the limit", maxLine>>20)
	}
	return append(line, '\n'), err
}

// refuse takes an order that cannot be written.
func (c *child) refuse(o order, err error) {
	if o.Type == "reply" {
		c.send(order{Type: o.Type, Request: o.Request, Now: o.Now, Error: err.Error()})
		return
	}
	if c.finish(o.Run) != nil {
		c.tell(func() { c.ended(o.Run, function.Fault(err.Error())) })
	}
	c.bridge.Rest()
}

func (c *child) read(pipe io.Reader) {
	limit := time.AfterFunc(loadLimit, func() { c.end(fmt.Errorf("it was still being imported after %v", loadLimit)) })
	defer limit.Stop()
	lines := bufio.NewScanner(pipe)
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		switch r, err := decode(lines.Bytes()); {
		case err != nil:
			c.end(fmt.Errorf("its process sent a line that is no message: %w", err))
		case c.declaration.Type != "":
			c.hear(r)
		case r.Type != "leaves" || r.Version != version:
			c.end(fmt.Errorf("its process does not speak version %d of the protocol", version))
		default:
			limit.Stop()
			c.declaration = r
			close(c.loaded)
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		c.end(fmt.Errorf("its process sent a message of over %d MiB", maxLine>>20))
	}
}

// hear converts a report, and hands it to the loop.
func (c *child) hear(r report) {
	switch r.Type {
	case "end":
		if run := c.finish(r.Run); run != nil {
			o := outcomeOf(run, r)
			c.tell(func() { c.ended(r.Run, o) })
		}
	case "request":
		message, err := fromWire(r.Message)
		if err == nil {
			message, err = function.Plain(message)
		}
		c.tell(func() { c.asked(r, message, err) })
	default:
		if c.tell(func() { c.heard(r) }); r.Type == "idle" {
			c.bridge.Rest()
		}
	}
}

func outcomeOf(run *function.Run, r report) function.Outcome {
	o := function.Outcome{No: r.No, Error: r.Error, Trace: r.Trace}
	if o.Error != "" {
		return o
	}
	var err error
	for name := range r.Outputs {
		if r.Outputs[name], err = fromWire(r.Outputs[name]); err != nil {
			err = fmt.Errorf("%s: the output %q: %w", run.Where(), name, err)
			break
		}
	}
	if err == nil {
		o.Outputs, err = run.Results(r.Outputs)
	}
	if err != nil {
		return function.Fault(err.Error())
	}
	return o
}
