package statefile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// OnDisk is a File that this process has to itself until it calls Close.
type OnDisk struct {
	path string
	lock *flock.Flock
}

// Open makes the file's folder, and locks PATH.lock.
func Open(path string) (*OnDisk, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is a folder or a device; name a file", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	f := &OnDisk{path, flock.New(path + ".lock")}
	if locked, err := f.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another executor uses %s; give each its own", path)
	}
	f.removeLeftovers()
	return f, nil
}

// removeLeftovers removes the half-written files of runs that were killed. They are named .NAME and a long number.
func (f *OnDisk) removeLeftovers() {
	const leastDigits = 10
	dir := filepath.Dir(f.path)
	entries, _ := os.ReadDir(dir) // a folder that cannot be listed can still be written
	for _, e := range entries {
		if number, ok := strings.CutPrefix(e.Name(), "."+filepath.Base(f.path)); ok && len(number) >= leastDigits && strings.Trim(number, "0123456789") == "" {
			_ = os.Remove(filepath.Join(dir, e.Name())) // it only takes room
		}
	}
}

// Close lets another process open it.
func (f *OnDisk) Close() error { return f.lock.Close() }

// Name implements File.
func (f *OnDisk) Name() string { return f.path }

// Read implements File. It stops just past MaxSize.
func (f *OnDisk) Read() ([]byte, error) {
	file, err := os.Open(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxSize+1))
}

// Write implements File.
func (f *OnDisk) Write(data []byte) error {
	dir := filepath.Dir(f.path)
	err := os.MkdirAll(dir, 0o755)
	if err != nil {
		return err
	}
	if data != nil {
		err = renameio.WriteFile(f.path, data, 0o600, renameio.WithTempDir(dir))
	} else if err = os.Remove(f.path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	folder, err := os.Open(dir) // the new name is only safe once its folder is
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// SetAside implements File.
func (f *OnDisk) SetAside() (string, error) {
	name := f.path + time.Now().Format(".unused-20060102-150405.000")
	return name, os.Rename(f.path, name)
}
