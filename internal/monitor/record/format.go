// Package record keeps an executor's story on disk, and reads it back.
//
// A recording is JSON Lines: a [Header], then one entry of package story on each line. A file that
// continues a run starts with a recap, so each stands alone. Of the project it imports only story.
package record

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	formatName = "bt_executor recording"
	// version changes only if an older reader would misread a file. New kinds and fields do not change it.
	version = 1
)

// Header is a recording's first line.
type Header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Node    string `json:"node"` // with its namespace
	// Run is the same in all files of one run. The earliest files of version 1 lack it.
	Run string `json:"run,omitempty"`
}

// file is a recording in a directory, named like robot1.bt_executor-000012-20260314T091500Z.jsonl.
// The number orders one node's files, also over restarts of a robot that forgets the time.
type file struct {
	path    string
	stem    string
	number  int
	size    int64
	written time.Time
}

var fileName = regexp.MustCompile(`^([\w.]+)-(\d{6,15})-\d{8}T\d{6}Z\.jsonl$`)

func stemOf(node string) string { return strings.ReplaceAll(strings.TrimPrefix(node, "/"), "/", ".") }

func nameOf(stem string, number int, start time.Time) string {
	return fmt.Sprintf("%s-%06d-%s.jsonl", stem, number, start.UTC().Format("20060102T150405Z"))
}

// parseName returns "" for a name that the recorder did not give.
func parseName(name string) (stem string, number int) {
	parts := fileName.FindStringSubmatch(name)
	if parts == nil {
		return "", 0
	}
	number, _ = strconv.Atoi(parts[2]) // the pattern admits only a number that fits
	return parts[1], number
}

// list returns the recordings in a directory, by node and then oldest first.
func list(dir string) ([]file, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var files []file
	for _, entry := range entries {
		stem, number := parseName(entry.Name())
		if stem == "" {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			files = append(files, file{filepath.Join(dir, entry.Name()), stem, number, info.Size(), info.ModTime()})
		}
	}
	slices.SortFunc(files, func(a, b file) int { return cmp.Or(cmp.Compare(a.stem, b.stem), cmp.Compare(a.number, b.number)) })
	return files, nil
}
