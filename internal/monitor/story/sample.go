package story

import (
	"cmp"
	"slices"
	"time"
)

// Sample is what is polled a few times a second while somebody looks or records.
type Sample struct {
	// These are whole.
	Inputs   []Input   `json:"inputs,omitempty"`
	Problems []Problem `json:"problems,omitempty"` // other than those of the inputs
	Map      *Map      `json:"map,omitempty"`
	Reached  [][2]int  `json:"reached,omitempty"` // the first and last UID of each run of nodes that the latest tick reached
	Dropped  Drops     `json:"dropped,omitzero"`

	// These hold only what has changed.
	Values  []Value        `json:"values,omitempty"`
	Reasons map[int]string `json:"reasons,omitempty"` // by UID: a node's present reason for its standing result
}

// Problem is a warning or an error on /diagnostics.
type Problem struct {
	Name  string `json:"name"`
	Level Level  `json:"level"`
	Text  string `json:"text"`
}

func (p Problem) String() string { return p.Name + ": " + p.Text }

// AllProblems adds those of the inputs, which are often only their result.
func (s *Sample) AllProblems() []Problem {
	all := slices.Clone(s.Problems)
	for _, in := range s.Inputs {
		if in.Problem != "" {
			all = append(all, Problem{"input " + in.Topic, cmp.Or(in.Level, Warn), in.Problem})
		}
	}
	return all
}

// Input is a topic that the tree reads.
type Input struct {
	Topic string `json:"topic"`
	Type  string `json:"type"`
	Value string `json:"value,omitempty"` // the latest message, in a few words
	// Age is that of the latest message, or negative if none has come.
	Age     time.Duration `json:"age_ns"`
	Level   Level         `json:"level,omitempty"` // Warn or Error with a Problem
	Problem string        `json:"problem,omitempty"`
}

// Map is a simulated robot's world, in metres and radians.
type Map struct {
	Robot     Pose       `json:"robot"`
	Goal      *Pose      `json:"goal,omitempty"`
	Base      *Pose      `json:"base,omitempty"`
	Obstacles []Obstacle `json:"obstacles,omitempty"`
	Walls     []Wall     `json:"walls,omitempty"`
}

// Pose is a place and a heading on a Map.
type Pose struct {
	X   float64 `json:"x"`
	Y   float64 `json:"y"`
	Yaw float64 `json:"yaw"`
}

// Obstacle is a disc on a Map.
type Obstacle struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Radius float64 `json:"radius"`
}

// Wall is a solid rectangle on a Map.
type Wall struct {
	Left   float64 `json:"left"`
	Bottom float64 `json:"bottom"`
	Right  float64 `json:"right"`
	Top    float64 `json:"top"`
}

// Value is a blackboard key's new value.
type Value struct {
	Board string `json:"board,omitempty"` // the path of its subtree instance; "" is the main tree
	Key   string `json:"key"`
	Type  string `json:"type,omitempty"` // "" if the key has been unset
	Text  string `json:"text,omitempty"`
}

// Drops counts the entries that were lost so that no tick had to wait.
type Drops struct {
	Story     uint64 `json:"story,omitempty"`     // by everyone: one tick made too many changes
	Page      uint64 `json:"page,omitempty"`      // by browsers that fell behind
	Recording uint64 `json:"recording,omitempty"` // by a slow, full or broken disk
}

// Total is the sum of the counts.
func (d Drops) Total() uint64 { return d.Story + d.Page + d.Recording }
