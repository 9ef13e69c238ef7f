// Package holds keeps, across restarts, what must go on holding a robot. It may import rosactions.
//
// A node has one file, NAME.holds.json in its journal's folder, and none while nothing holds:
//
//	{"bt_executor_holds":1,
//	 "paused":"…",                                     why the node is paused
//	 "left_to":"…",                                    why the robot is left to an operator
//	 "stops":{"/emergency_stop":{"pressed":["GID"]}}}  an estop.Memory for each topic
//
// The file is replaced whole. A reader skips unknown keys.
package holds

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"

	"bt_executor/internal/rosactions/conditions/estop"
)

const version = 1

// Holds is what keeps a robot from setting off. The zero value is nothing.
type Holds struct {
	Paused string                   `json:"paused,omitempty"`
	LeftTo string                   `json:"left_to,omitempty"`
	Stops  map[string]*estop.Memory `json:"stops,omitempty"`
}

type file struct {
	Version int `json:"bt_executor_holds"`
	Holds
}

// Read returns what a file holds. One that cannot be read may have held anything, and so is a pause.
func Read(path string) Holds {
	var f file
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return Holds{}
	}
	if err == nil {
		err = json.Unmarshal(text, &f)
	}
	if err == nil && f.Version != version {
		err = fmt.Errorf("it is of version %d, and this release reads version %d", f.Version, version)
	}
	if err != nil {
		return Holds{Paused: fmt.Sprintf("%s, which may tell of a pause or an emergency stop, cannot be read (%v); call ~/resume if the robot may move", path, err)}
	}
	return f.Holds
}

func write(path string, h Holds) error {
	if h.Paused == "" && h.LeftTo == "" && len(h.Stops) == 0 {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return err
		}
		return nil
	}
	text, err := json.Marshal(file{version, h})
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	return renameio.WriteFile(path, append(text, '\n'), 0o644, renameio.WithTempDir(filepath.Dir(path)))
}
