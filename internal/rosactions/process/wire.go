package process

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"bt_executor/internal/rosactions/function"
	"bt_executor/internal/yamlfile"
)

// This file is the messages and values of docs/protocol.md.

const (
	version = 1
	maxLine = 64 << 20
)

// order is a message to the child.
type order struct {
	Type    string `json:"type"`
	Version int    `json:"version,omitempty"`
	File    string `json:"file,omitempty"`
	Source  []byte `json:"source,omitempty"`
	Virtual bool   `json:"virtual,omitempty"`
	Now     int64  `json:"now,omitempty"`
	Run     uint64 `json:"run,omitempty"`
	Leaf    string `json:"leaf,omitempty"`
	Inputs  any    `json:"inputs,omitempty"`
	Cause   string `json:"cause,omitempty"`
	Request uint64 `json:"request,omitempty"`
	Message any    `json:"message,omitempty"`
	Error   string `json:"error,omitempty"`

	starts *function.Run // whose inputs have yet to be converted
}

// report is a message from the child.
type report struct {
	Type         string
	Version      int
	Leaves       []function.Function
	Errors       []yamlfile.Error
	Run, Request uint64
	Server       int
	Message      any
	Feedback, No bool
	Outputs      map[string]any
	Error, Trace string
	Where        string
	Wake         int64
	Stuck        []uint64
}

func decode(line []byte) (r report, err error) {
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	err = decoder.Decode(&r)
	return r, err
}

// toWire takes a value that nothing else refers to, and changes it in place.
func toWire(x any) any {
	switch x := x.(type) {
	case float64:
		text := strconv.FormatFloat(x, 'g', -1, 64)
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return map[string]any{"$float": strings.ToLower(strings.TrimPrefix(text, "+"))}
		} else if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return json.Number(text)
	case []byte:
		return map[string]any{"$bytes": base64.StdEncoding.EncodeToString(x)}
	case function.Pose:
		return map[string]any{"$pose": toWire(map[string]any{
			"x": x.X, "y": x.Y, "z": x.Z, "roll": x.Roll, "pitch": x.Pitch, "yaw": x.Yaw, "frame": x.Frame, "stamp": x.Stamp,
		})}
	case []any:
		for i := range x {
			x[i] = toWire(x[i])
		}
	case map[string]any:
		for name := range x {
			x[name] = toWire(x[name])
		}
	}
	return x
}

// fromWire undoes that.
func fromWire(x any) (_ any, err error) {
	switch x := x.(type) {
	case json.Number:
		return number(x)
	case []any:
		for i := 0; i < len(x) && err == nil; i++ {
			x[i], err = fromWire(x[i])
		}
	case map[string]any:
		for name := range x {
			if x[name], err = fromWire(x[name]); err != nil {
				return nil, err
			} else if len(x) == 1 {
				return untag(x, name)
			}
		}
	}
	return x, err
}

func number(n json.Number) (any, error) {
	if strings.ContainsAny(n.String(), ".eE") {
		return n.Float64()
	} else if signed, err := n.Int64(); err == nil {
		return signed, nil
	} else if unsigned, err := strconv.ParseUint(n.String(), 10, 64); err == nil {
		return unsigned, nil
	}
	return nil, fmt.Errorf("%.40s does not fit in 64 bits", n)
}

// untag takes a record with one field.
func untag(record map[string]any, name string) (any, error) {
	switch content := record[name]; name {
	case "$float":
		return strconv.ParseFloat(fmt.Sprint(content), 64)
	case "$bytes":
		return base64.StdEncoding.DecodeString(fmt.Sprint(content))
	case "$pose":
		var pose function.Pose
		text, err := json.Marshal(content)
		if err != nil || json.Unmarshal(text, &pose) != nil {
			return nil, fmt.Errorf("a pose needs finite numbers and a frame that is text, not %.200v", content)
		}
		return pose, nil
	}
	return record, nil
}
