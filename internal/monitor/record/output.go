package record

import (
	"bufio"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// output is the file that is being written. A failed write shows in the next flush.
type output struct {
	file      *os.File
	buffer    *bufio.Writer
	limit     int64
	size      int64
	unflushed uint64 // entries
}

// create starts the node's next file, and deletes its oldest ones to leave room for a full one. recap and
// line are the lengths of its first two entries, if they are known. If a tree is so large that they take most
// of a file, this one gets more of the room: otherwise files would hold nothing but recaps.
func create(opts Options, now time.Time, recap, line int) (*output, error) {
	header, _ := json.Marshal(Header{formatName, version, opts.Node, opts.Run}) // texts and a number always encode
	limit := max(opts.FileBytes, int64(len(header)+recap+max(recap, line)+len("\n\n\n")))
	if err := os.MkdirAll(opts.Dir, 0o755); err != nil {
		return nil, err
	}
	files, err := list(opts.Dir)
	if err != nil {
		return nil, err
	}
	stem, number := stemOf(opts.Node), 1
	files = slices.DeleteFunc(files, func(f file) bool { return f.stem != stem })
	if len(files) > 0 {
		number += files[len(files)-1].number
	}
	if err := prune(files, opts.total()-limit); err != nil {
		return nil, err
	}
	opts.pruneHome(homeRuns*opts.total() - limit)
	f, err := os.OpenFile(filepath.Join(opts.Dir, nameOf(stem, number, now)), os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	o := &output{file: f, buffer: bufio.NewWriterSize(f, 16<<10), limit: limit}
	o.writePreamble(header)
	if err := o.flush(); err != nil {
		return nil, errors.Join(err, f.Close(), os.Remove(f.Name()))
	}
	return o, nil
}

// prune goes by bytes, not by files, so that a run of restarts does not push out the recording of the first crash.
func prune(files []file, room int64) error {
	for _, f := range slices.Backward(files) {
		if room -= f.size; room < 0 {
			if err := os.Remove(f.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

// fits reports whether a line belongs in this file.
func (o *output) fits(line int) bool { return o.size+int64(line)+1 <= o.limit }

func (o *output) writePreamble(line []byte) {
	o.write(line)
	o.unflushed = 0
}

// write hands the kernel whole lines only, since the guardian may add its own.
func (o *output) write(line []byte) {
	if len(line) >= o.buffer.Available() {
		_ = o.buffer.Flush()
	}
	_, _ = o.buffer.Write(append(line, '\n'))
	o.size += int64(len(line)) + 1
	o.unflushed++
}

func (o *output) flush() error {
	err := o.buffer.Flush()
	if err == nil {
		o.unflushed = 0
	}
	return err
}

func (o *output) close() error { return errors.Join(o.flush(), o.file.Sync(), o.file.Close()) }
