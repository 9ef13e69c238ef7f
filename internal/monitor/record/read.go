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

// Read hands each whole entry of the files to take, and stops at take's first error.
// A line that cannot be read, such as the last after a kill, is told to warn and skipped.
//
// Each file's first entry is a recap. It is empty if the file starts a run.
func Read(paths []string, take func(*story.Entry) error, warn func(text string)) error {
	for _, path := range paths {
		if err := readFile(path, take, warn); err != nil {
			return err
		}
	}
	return nil
}

func readFile(path string, take func(*story.Entry) error, warn func(string)) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return read(path, f, take, warn)
}

func read(path string, in io.Reader, take func(*story.Entry) error, warn func(string)) error {
	text := bufio.NewReaderSize(transform.NewReader(bufio.NewReaderSize(in, maxHeader), unicode.BOMOverride(transform.Nop)), maxHeader)
	first, err := text.ReadSlice('\n')
	if len(first) == 0 && errors.Is(err, io.EOF) {
		warn(path + " is empty")
		return nil
	}
	if len(first) == 0 {
		return err
	}
	if err := checkHeader(first); err != nil {
		return fmt.Errorf("%s %w", path, err)
	}

	for begun, number := false, 2; ; number++ {
		line, err := readLine(text, maxLine)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("%s:%d: %w", path, number, err)
		case len(bytes.TrimSpace(line)) == 0:
			continue
		}
		e, err := parse(line)
		if err != nil {
			warn(fmt.Sprintf("%s:%d: skipped an entry that is cut off or damaged: %.300v", path, number, err))
			continue
		}
		if !begun && e.Kind != story.KindRecap {
			if err := take(new(story.Summary).Recap(e.Time, 0)); err != nil {
				return err
			}
		}
		begun = true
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

func checkHeader(line []byte) error {
	var h Header
	switch err := json.Unmarshal(line, &h); {
	case bytes.HasPrefix(line, []byte("BTCPP4-FileLogger2")):
		return errors.New("is a .btlog, which Groot2 opens; replay reads the .jsonl files in an executor's record_dir")
	case bytes.HasPrefix(line, []byte{0x1f, 0x8b}):
		return errors.New("is compressed; gunzip it first")
	case err != nil || h.Format != formatName:
		return errors.New("is not a recording; replay reads the .jsonl files in an executor's record_dir")
	case h.Version != version:
		return fmt.Errorf("is a recording of version %d, and this bt_executor reads version %d; use a newer one", h.Version, version)
	}
	return nil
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
