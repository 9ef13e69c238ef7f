// Package process runs a Python file's leaves in a child process, over the protocol of docs/protocol.md.
// It may import function, ros, bt, loop and the embedded module in python.
//
// A program is a file as it was when it was loaded. It has a child for as long as something uses it, and gets another if that dies.
package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/loop"
	"bt_executor/internal/rosactions/function"
	"bt_executor/internal/yamlfile"
)

const (
	maxSource = 1 << 20
	// restartGap is the least time between two starts of a program.
	restartGap = time.Second
)

// Set is the programs of one node.
type Set struct {
	life     context.Context //nolint:containedctx // it is the node's
	loop     loop.Loop
	log      *slog.Logger
	children sync.WaitGroup
}

// NewSet returns one whose children end with life. Without a loop and a log, its programs can only be described.
func NewSet(life context.Context, l loop.Loop, log *slog.Logger) *Set {
	return &Set{life: life, loop: l, log: log}
}

// Wait returns once life has ended, and every child has.
func (s *Set) Wait() { s.children.Wait() }

func (s *Set) virtual() bool { return loop.IsVirtual(s.loop) }

// Program is a Python file. Load may be called anywhere, and all else is for the loop.
type Program struct {
	Functions []function.Function

	set        *Set
	file       string
	source     []byte
	child      *child // nil if it has none
	users      int
	closed     bool
	launchedAt time.Time
}

// IsPython reports whether a file of leaves is, by its name.
func IsPython(path string) bool { return strings.EqualFold(filepath.Ext(path), ".py") }

// Load runs a file, and waits until that has declared its leaves, or ctx ends. A program may come with an error,
// which joins a yamlfile.Error for each problem. The caller is its first user, and has to Release it.
func (s *Set) Load(ctx context.Context, path string) (*Program, error) {
	source, err := yamlfile.ReadFile(path, maxSource)
	if err != nil {
		return nil, err
	} else if len(source) > maxSource {
		return nil, yamlfile.Error{File: path, Line: 1, Message: fmt.Sprintf("the file is larger than %d MiB; have it import the rest", maxSource>>20)}
	}
	p := &Program{set: s, file: path, source: source, users: 1}
	c := p.prepare()
	c.ready, p.child = true, c
	c.launch()
	defer context.AfterFunc(ctx, func() { c.end(errors.New("the load was given up")) })()
	if <-c.loaded; c.failure != nil {
		file, line := lastLine(path, c.failure.stacks)
		return nil, yamlfile.Error{File: file, Line: line, Message: c.failure.why}
	}
	p.Functions = c.declaration.Leaves
	for i := range p.Functions {
		f := &p.Functions[i]
		f.Open, f.Start = p.open, p.start
		f.Answers = slices.ContainsFunc(f.Outputs, func(p function.Port) bool { return p.Name == function.ResultPort && p.Type == "bool" })
	}
	var errs []error
	for _, e := range c.declaration.Errors {
		e.File = cmp.Or(e.File, path)
		errs = append(errs, e)
	}
	return p, errors.Join(errs...)
}

func (p *Program) open(o *bt.Opening) {
	p.users++
	o.OnClose(p.Release)
}

// Release ends the child after its last user, and its last run.
func (p *Program) Release() {
	p.users--
	p.retire()
}

// Close is Release for a program whose trees will never be ticked again, though they stay open.
func (p *Program) Close() {
	p.closed = true
	p.Release()
}

func (p *Program) wanted() bool { return p.users > 0 && !p.closed }

func (p *Program) retire() {
	if c := p.child; !p.wanted() && c != nil && len(c.runs) == 0 {
		p.child = nil
		c.alarm.Stop()
		c.end(errDismissed)
	}
}

func (p *Program) start(r *function.Run) function.Work {
	if p.child == nil {
		p.relaunch()
	}
	return p.child.start(r)
}

func (p *Program) relaunch() {
	c, l := p.prepare(), p.set.loop
	delay := max(restartGap-l.Now().Sub(p.launchedAt), 0)
	p.child, p.launchedAt = c, l.Now().Add(delay)
	l.After(delay, func() {
		c.launch()
		l.Aside(func() { <-c.loaded }, c.becomeReady)
	})
}
