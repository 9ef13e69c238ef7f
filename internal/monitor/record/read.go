package record

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bt_executor/internal/monitor/story"
)

const (
	maxHeader = 64 << 10
	// maxLine is far more than the recorder writes now, but files of version 1 exist that hold a tree of a million nodes.
	maxLine = 256 << 20
)

var errTooLong = fmt.Errorf("the line is longer than %d MiB, which is the limit", maxLine>>20)

// reader goes through the entries of one file.
type reader struct {
	Header
	path   string
	text   *bufio.Reader
	number int // of the last line
	warn   func(text string)
}

var errEmpty = errors.New("is empty")

func newReader(path string, in io.Reader, warn func(string)) (*reader, error) {
	r := &reader{path: path, number: 1, warn: warn}
	r.text = bufio.NewReaderSize(transform.NewReader(bufio.NewReaderSize(in, maxHeader), unicode.BOMOverride(transform.Nop)), maxHeader)
	first, err := r.text.ReadSlice('\n')
	switch {
	case len(first) > 0:
		r.Header, err = parseHeader(first)
	case errors.Is(err, io.EOF):
		err = errEmpty
	}
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return r, nil
}

// readFile has use read a file, and then closes it.
func readFile(path string, warn func(string), use func(*reader) error) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	r, err := newReader(path, f, warn)
	if err != nil {
		return err
	}
	return use(r)
}

// next returns the next whole entry, or nil at the end. A line that cannot be read, such as the last after a kill, is warned of and skipped.
func (r *reader) next() (*story.Entry, error) {
	for {
		r.number++
		line, err := readLine(r.text, maxLine)
		switch {
		case errors.Is(err, io.EOF):
			return nil, nil
		case err != nil:
			return nil, fmt.Errorf("%s:%d: %w", r.path, r.number, err)
		case len(bytes.TrimSpace(line)) == 0:
			continue
		}
		e, err := parse(line)
		if err == nil {
			return e, nil
		}
		r.warn(fmt.Sprintf("%s:%d: skipped an entry that is cut off or damaged: %.300v", r.path, r.number, err))
	}
}

// each hands the remaining entries to take, and stops at its first error.
func (r *reader) each(take func(*story.Entry) error) error {
	for {
		e, err := r.next()
		if e == nil {
			return err
		}
		if err := take(e); err != nil {
			return err
		}
	}
}

// readLine returns the next line, which is good until the next call. The last needs no line break.
func readLine(text *bufio.Reader, limit int) ([]byte, error) {
	var parts [][]byte
	for size := 0; ; {
		part, err := text.ReadSlice('\n')
		switch size += len(part); {
		case size > limit:
			return nil, errTooLong
		case errors.Is(err, bufio.ErrBufferFull):
			parts = append(parts, bytes.Clone(part))
		case err != nil && (size == 0 || !errors.Is(err, io.EOF)):
			return nil, err
		case parts == nil:
			return part, nil
		default:
			return bytes.Join(append(parts, part), nil), nil
		}
	}
}

func parseHeader(line []byte) (h Header, _ error) {
	switch err := json.Unmarshal(line, &h); {
	case bytes.HasPrefix(line, []byte("BTCPP4-FileLogger2")):
		return h, errors.New("is a .btlog, which Groot2 opens; replay reads the .jsonl files in an executor's record_dir")
	case bytes.HasPrefix(line, []byte{0x1f, 0x8b}):
		return h, errors.New("is compressed; gunzip it first")
	case err != nil || h.Format != formatName:
		return h, errors.New("is not a recording; replay reads the .jsonl files in an executor's record_dir")
	case h.Version != version:
		return h, fmt.Errorf("is a recording of version %d, and this bt_executor reads version %d; use a newer one", h.Version, version)
	}
	return h, nil
}

func parse(line []byte) (*story.Entry, error) {
	if err := checkLists(line); err != nil {
		return nil, err
	}
	e := new(story.Entry)
	if err := json.Unmarshal(line, e); err != nil {
		return nil, err
	}
	return e, e.Check()
}
