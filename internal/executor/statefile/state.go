// Package statefile stores where a mission has got to, for the next start. It may import bt and rosmsg.
//
// The file is JSON, and is replaced whole:
//
//	{"bt_executor_state":1, "sha256":"…", "state":{…}}
//
// The checksum is that of the state without white space. The state has the fields of [State], those of a place
// are in place.go, and value.go says how a value is written. A reader skips unknown keys.
package statefile

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"bt_executor/internal/bt"
)

const version = 1

// MaxSize is the limit on the bytes of a file.
const MaxSize = 64 << 20

// What became of the main tree's own work, if that is not what run_main_tree says.
const (
	WorkRuns  = "runs"
	WorkIdles = "idles"
)

// State is all that a start needs to go on.
type State struct {
	Node  string            `json:"node"`
	Main  string            `json:"main"`  // the main tree's ID
	Trees map[string]Digest `json:"trees"` // that one, and those of the orders
	Work  string            `json:"work,omitempty"`
	// Supplied are the root keys that were written from outside after the start.
	Supplied Keys    `json:"supplied,omitempty"`
	Place    Place   `json:"place"`
	Orders   []Order `json:"orders,omitempty"` // in the order in which they are to run
	Ended    []Ended `json:"ended,omitempty"`
}

// Ended is an order whose caller may not have heard of its end.
type Ended struct {
	ID      uuid.UUID `json:"id"`
	Outcome string    `json:"outcome"`
	Reason  string    `json:"reason"`
	Keys    Keys      `json:"keys,omitempty"`
}

// Order is a goal of ~/execute_tree that has not ended.
type Order struct {
	ID          uuid.UUID `json:"id"`
	Tree        string    `json:"tree"`
	Given       Keys      `json:"given,omitempty"`
	KeepTicking bool      `json:"keep_ticking,omitempty"`
	Queue       bool      `json:"queue,omitempty"`
	Priority    int       `json:"priority,omitempty"`
	Admitted    bool      `json:"admitted,omitempty"` // it has been checked, and has its turn
	Place       Place     `json:"place"`              // null until it has begun
}

// Digest is written in hexadecimal, since many readers of JSON would round it.
type Digest bt.Digest

// MarshalText implements encoding.TextMarshaler.
func (d Digest) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%x", uint64(d)), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Digest) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), "%x", (*uint64)(d))
	return err
}

type envelope struct {
	Version int             `json:"bt_executor_state"`
	Sum     string          `json:"sha256"`
	State   json.RawMessage `json:"state"`
}

func checksum(state []byte) string { return fmt.Sprintf("%x", sha256.Sum256(state)) }

// Encode returns the file's content, which is the same for the same state.
func Encode(s *State) ([]byte, error) {
	state, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	data := fmt.Appendf(nil, `{"bt_executor_state":%d,"sha256":%q,"state":%s}`+"\n", version, checksum(state), state)
	if len(data) > MaxSize {
		return nil, fmt.Errorf("the state takes %d MiB, and the limit is %d; keep large messages off the blackboard", len(data)>>20, MaxSize>>20)
	}
	return data, nil
}

// Decode returns the whole state, or says what is wrong with the file.
func Decode(data []byte) (*State, error) {
	var e envelope
	var compact bytes.Buffer
	if len(data) > MaxSize {
		return nil, fmt.Errorf("it is over the limit of %d MiB", MaxSize>>20)
	}
	if err := json.Unmarshal(data, &e); err != nil {
		return nil, fmt.Errorf("it is damaged, or is no state file (%w)", err)
	}
	switch {
	case e.Version == 0:
		return nil, errors.New("it is no state file")
	case e.Version != version:
		return nil, fmt.Errorf("it is of version %d, and this release reads version %d", e.Version, version)
	case json.Compact(&compact, e.State) != nil || checksum(compact.Bytes()) != e.Sum:
		return nil, errors.New("it is damaged or has been edited: its checksum is wrong")
	}
	s := &State{}
	if err := json.Unmarshal(e.State, s); err != nil {
		return nil, fmt.Errorf("it is damaged (%w)", err)
	}
	return s, nil
}
