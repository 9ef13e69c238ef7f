package lists

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/listfile"
)

const (
	// settling is how long a file that has changed must stay the same. Until then it may be in the middle of being saved.
	settling = 250 * time.Millisecond
	// badFilePause keeps a tree that fails on a bad file from reading it at every tick.
	badFilePause = time.Second
)

// file reads the list of a ForEach, away from the loop.
type file struct {
	element *bt.Element
	port    *bt.Reader[string]
	aside   Aside

	pause    bt.Timer
	busy     bool     // a reading is under way
	unwanted bool     // and the node has been halted since it began
	arrived  *reading // and has not been looked at
	previous *reading // that has yet to be confirmed
	good     *reading // the last
}

// reading is a file at one moment. Nothing changes it once it is made.
type reading struct {
	path    string
	data    []byte
	list    listfile.List
	err     error
	settled bool
}

func newFile(c *bt.Config, aside Aside) *file {
	return &file{element: c.Element, port: bt.Input[string](c, "file"), aside: aside}
}

func beside(e *bt.Element, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(e.File), path)
}

// read is called at each tick until it no longer returns Running.
func (f *file) read(n *bt.Node) (place, bt.Status) {
	name, err := f.port.Get()
	path := beside(f.element, name)
	if err != nil {
		return place{}, n.Fail(n.Name() + ": " + err.Error())
	}
	r := f.arrived
	switch f.arrived = nil; {
	case r == nil || r.path != path:
	case !r.settled:
		f.previous = r
		f.pause.Start(n, settling)
	case r.err != nil:
		f.previous = nil
		f.pause.Start(n, badFilePause)
		return place{}, n.Fail(strings.ReplaceAll(r.err.Error(), "\n", "; "))
	default:
		f.previous, f.good = nil, r
		list, _ := bt.ListOf(script.ValueOf(r.list.Items)) // it is one
		return place{list: list, source: name, lines: r.list.Lines}, bt.Success
	}
	if !f.busy && f.pause.Expired(n) {
		f.start(n, path)
	}
	n.Say(n.Name() + " is reading " + path)
	return place{}, bt.Running
}

func (f *file) start(n *bt.Node, path string) {
	var r *reading
	element, previous, good := f.element, f.previous, f.good
	f.busy, f.unwanted = true, false
	f.aside(func() { r = readAgain(element, path, previous, good) }, func() {
		if f.busy = false; !f.unwanted {
			f.arrived = r
		}
		n.WakeNow()
	})
}

// forget drops what has been read for a round that has not begun, since that may now be long in coming.
func (f *file) forget() { f.unwanted, f.arrived, f.previous = true, nil, nil }

// readAgain reads a file beside the reading just before, and the last good one. Either may be nil.
func readAgain(e *bt.Element, path string, previous, good *reading) *reading {
	r := &reading{path: path}
	r.data, r.err = listfile.Read(path)
	if r.err == nil && r.repeats(good) {
		return good
	}
	if r.settled = r.repeats(previous); !r.settled || r.err != nil {
		return r
	}
	if good != nil && good.path == path && isCutShort(r.data, good.data) {
		r.err = fmt.Errorf("%s:%d: the file now ends in the middle of this line, as if half saved; if it is whole, end the line with a line break",
			path, 1+bytes.Count(r.data, []byte("\n")))
		return r
	}
	r.list, r.err = usesOf(e).parse(path, r.data)
	return r
}

func (r *reading) repeats(other *reading) bool {
	return other != nil && other.path == r.path && bytes.Equal(other.data, r.data)
}

// isCutShort reports whether data is the start of whole, up to the middle of a line. 1.5 of 1.57 is a good number, but not the right one.
func isCutShort(data, whole []byte) bool {
	rest, isStart := bytes.CutPrefix(whole, data)
	isBreak := func(c byte) bool { return c == '\n' || c == '\r' }
	return isStart && len(data) > 0 && len(rest) > 0 && !isBreak(rest[0]) && !isBreak(data[len(data)-1])
}
