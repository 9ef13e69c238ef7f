package bt_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/bt/script"
)

// recordedCase is one line of v3.jsonl or v4.jsonl; testdata/conformance/README.md describes them.
type recordedCase struct {
	ID         string
	Tags       []string
	XML        string
	Blackboard map[string]typedValue
	Leaves     map[string]string
	Load       string
	Steps      []recordedStep
	Final      map[string]typedValue `json:"final_blackboard"`
}

type recordedStep struct {
	Do     string
	Status string
	Events []string
}

// typedValue is a value as the recordings write it: {"int":3}.
type typedValue struct{ bt.Value }

func (v *typedValue) UnmarshalJSON(data []byte) error {
	var tagged map[string]any
	if err := json.Unmarshal(data, &tagged); err != nil {
		return err
	}
	kinds := map[string]script.Kind{"int": script.Int, "double": script.Double, "string": script.String, "bool": script.Bool}
	for name, x := range tagged {
		var err error
		v.Value, err = script.ValueOf(x).Convert(kinds[name])
		return err
	}
	return fmt.Errorf("%s is not a typed value", data)
}

func describe(v bt.Value) string { return v.Kind().String() + " " + strconv.Quote(v.String()) }

func (c *recordedCase) recordsADefect() bool {
	return slices.ContainsFunc(c.Tags, func(tag string) bool { return strings.HasPrefix(tag, "quirk-") || tag == "orphans-action" })
}

// haltsACleanUp names the cases in which the library halts the clean-up of a TryCatch with catch_on_halt. Here that runs to its end.
var haltsACleanUp = []string{"v4-catch-on-halt", "v4-0227", "v4-0277", "v4-0866", "v4-0963", "v4-1058", "v4-1113", "v4-1133", "v4-1173"}

func readCases(t *testing.T, format bt.Format) []recordedCase {
	dir := cmp.Or(os.Getenv("BT_CONFORMANCE_DIR"), filepath.Join("testdata", "conformance"))
	data, err := os.ReadFile(filepath.Join(dir, fmt.Sprintf("v%d.jsonl", format)))
	require.NoError(t, err)
	var cases []recordedCase
	for decoder := json.NewDecoder(bytes.NewReader(data)); decoder.More(); {
		var c recordedCase
		require.NoError(t, decoder.Decode(&c))
		cases = append(cases, c)
	}
	require.NotEmpty(t, cases)
	return cases
}

// load reads the case as the recorded library did: in its one format, with errors left for the tick.
func (c *recordedCase) load(t *testing.T, format bt.Format) (*rig, error) {
	r := newRig(t, c.Leaves)
	for key, v := range c.Blackboard {
		require.NoError(t, r.board.Cell(key).SetTyped(v.Value))
	}
	return r, r.tryLoad(c.XML, btxml.Options{Format: format, Lenient: true, MainTree: "Main"})
}

func (r *rig) do(action string) recordedStep {
	step := recordedStep{Do: action}
	var err error
	if action == "halt" {
		err = r.tree.Halt("the case says so")
	} else {
		var status bt.Status
		status, err = r.tree.Tick()
		step.Status = status.String()
	}
	if err != nil {
		step.Status = "error"
	}
	step.Events = r.takeEvents()
	return step
}

func TestConformance(t *testing.T) {
	for _, format := range []bt.Format{bt.Format3, bt.Format4} {
		matched, defects := 0, 0
		for _, c := range readCases(t, format) {
			if c.recordsADefect() || slices.Contains(haltsACleanUp, c.ID) {
				defects++
				t.Run(c.ID, func(t *testing.T) { c.checkNoOrphans(t, format) })
			} else if t.Run(c.ID, func(t *testing.T) { c.check(t, format) }) {
				matched++
			}
		}
		t.Logf("format %d: %d cases match; %d record a defect, and are only checked for orphaned actions", format, matched, defects)
	}
}

func (c *recordedCase) check(t *testing.T, format bt.Format) {
	r, err := c.load(t, format)
	if c.Load == "error" {
		require.Error(t, err, c.XML)
		return
	}
	require.NoError(t, err, c.XML)
	for i, want := range c.Steps {
		got := r.do(want.Do)
		if want.Status == "error" && len(got.Events) > len(want.Events) {
			// The library stops where it throws. This engine goes on to halt what runs.
			for _, event := range got.Events[len(want.Events):] {
				require.True(t, strings.HasPrefix(event, "halt:"), "%s after an error in %s", event, c.XML)
			}
			got.Events = got.Events[:len(want.Events)]
		}
		require.Equal(t, want, got, "step %d of %s", i+1, c.XML)
		r.requireNoOrphans(got.Status)
		if want.Status == "error" {
			return
		}
	}
	want, got := map[string]string{}, map[string]string{}
	for key, v := range c.Final {
		want[key] = describe(v.Value)
	}
	for _, entry := range r.board.Entries() {
		got[entry.Key] = describe(entry.Value)
	}
	assert.Equal(t, want, got, "final blackboard of %s", c.XML)
}

func TestConformanceHoldsUntilACleanUpIsHalted(t *testing.T) {
	for _, c := range readCases(t, bt.Format4) {
		if !slices.Contains(haltsACleanUp, c.ID) {
			continue
		}
		r, err := c.load(t, bt.Format4)
		require.NoError(t, err)
		halted := false
		r.tree.OnCleanUp(func(bt.CleanUp) { halted = true })
		differs := slices.ContainsFunc(c.Steps, func(want recordedStep) bool {
			halted = false
			return !assert.ObjectsAreEqual(want, r.do(want.Do))
		})
		assert.True(t, differs, "%s needs no exemption", c.ID)
		assert.True(t, halted, "%s differs in something else", c.ID)
	}
}

func (c *recordedCase) checkNoOrphans(t *testing.T, format bt.Format) {
	r, err := c.load(t, format)
	if c.Load != "error" {
		require.NoError(t, err, c.XML)
	}
	for _, step := range c.Steps {
		r.requireNoOrphans(r.do(step.Do).Status)
	}
}
