package record

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"bt_executor/internal/monitor/story"
)

// homeRuns is how many nodes' worth of recordings the default folder keeps, so that nodes of ever new names cannot fill the disk.
const homeRuns = 8

// Place is where one run is recorded.
type Place struct {
	Dir  string
	Home string // the folder of the journal's defaults, if Dir is a default too
	Node string // its full name
	Run  string
}

// In is the place for a new run in a folder that the user chose.
func In(dir, node string) Place {
	return Place{Dir: dir, Node: node, Run: strings.ToLower(rand.Text()[:10])}
}

// AtHome is the default place for a new run. Nodes in different domains may have one name, so each domain has a folder.
func AtHome(home string, domain int, node string) Place {
	p := In(filepath.Join(Home(home), fmt.Sprint("domain-", domain)), node)
	p.Home = home
	return p
}

// Home is the folder that holds the default places.
func Home(home string) string { return filepath.Join(home, "recordings") }

// domains returns the folders of the domains in dir.
func domains(dir string) (folders []string) {
	entries, _ := os.ReadDir(dir) // one that cannot be read has none
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), "domain-") {
			folders = append(folders, filepath.Join(dir, entry.Name()))
		}
	}
	return folders
}

// pruneHome deletes the oldest files of other nodes, if this is a default place. What it cannot delete stays.
func (p Place) pruneHome(room int64) {
	if p.Home == "" {
		return
	}
	var all, others []file
	for _, dir := range domains(Home(p.Home)) {
		files, _ := list(dir)
		all = append(all, files...)
	}
	var total int64
	for _, f := range all {
		total += f.size
	}
	if total <= room { // as at nearly every start, which then need not open each file
		return
	}
	for _, f := range all {
		if filepath.Dir(f.path) == p.Dir && f.stem == stemOf(p.Node) || isLocked(f.path) {
			room -= f.size
		} else {
			others = append(others, f)
		}
	}
	slices.SortStableFunc(others, func(a, b file) int { return a.written.Compare(b.written) })
	_ = prune(others, room)
}

// lock marks a file as the latest of a run that goes on, until it is released or the process dies. Not every file system can.
func lock(path string) (release func()) {
	l := flock.New(path, flock.SetFlag(os.O_RDWR)) // NFS locks only what is open for writing
	_ = l.Lock()
	return func() { _ = l.Close() }
}

func isLocked(path string) bool {
	l := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer l.Close()
	free, err := l.TryRLock()
	return err == nil && !free
}

// Append adds an entry to the run's latest file, for a process other than the one that records it.
func (p Place) Append(e *story.Entry) error {
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	files, err := list(p.Dir)
	if err != nil {
		return err
	}
	for _, f := range slices.Backward(files) {
		ours := false
		if f.stem == stemOf(p.Node) && readFile(f.path, nil, func(r *reader) error { ours = r.Run == p.Run; return nil }) == nil && ours {
			return appendLine(f.path, line)
		}
	}
	return fmt.Errorf("%s holds no file of this run", p.Dir)
}

func appendLine(path string, line []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(f, "\n%s\n", line) // a kill may have cut off the line before
	return errors.Join(err, f.Sync(), f.Close())
}
