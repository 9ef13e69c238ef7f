//go:build cgo && integration

package e2e

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/ros/tf"
)

// tfCase is a random forest of frames, and questions about it.
type tfCase struct {
	Messages []tfMessage
	Lookups  []tfLookup
	buffer   tf.Buffer
}

type tfMessage struct {
	Hex    string
	Static bool
}

type tfLookup struct {
	Target, Source string
	Stamp          time.Duration
}

func newTFCase(t *testing.T, random *rand.Rand) *tfCase {
	typ, err := rosmsg.Embedded().Message("tf2_msgs/TFMessage")
	require.NoError(t, err)
	c, frames := &tfCase{}, 2+random.IntN(10)
	// Stamps lie on a grid, so that some lookups hit one, and within the history, whose edge tf2 prunes late.
	stamp := func(step int) time.Duration { return 100*time.Second + time.Duration(step)*100*time.Millisecond }
	for child := 1; child < frames; child++ {
		parent, static := random.IntN(child), random.IntN(3) == 0
		for _, step := range random.Perm(90)[:random.IntN(25)] {
			if random.IntN(40) == 0 {
				parent = random.IntN(child)
			}
			q := quat.Number{Real: random.NormFloat64(), Imag: random.NormFloat64(), Jmag: random.NormFloat64(), Kmag: random.NormFloat64()}
			q = quat.Scale(1/quat.Abs(q), q)
			data, err := typ.Encode(rosmsg.Message{"transforms": []rosmsg.Message{{
				"header": rosmsg.Message{"stamp": rosmsg.Span(stamp(step)), "frame_id": fmt.Sprint("f", parent)}, "child_frame_id": fmt.Sprint("f", child),
				"transform": rosmsg.Message{
					"translation": rosmsg.Message{"x": random.NormFloat64(), "y": random.NormFloat64(), "z": random.NormFloat64()},
					"rotation":    rosmsg.Message{"x": q.Imag, "y": q.Jmag, "z": q.Kmag, "w": q.Real},
				},
			}}})
			require.NoError(t, err)
			c.buffer.Add(data, static)
			c.Messages = append(c.Messages, tfMessage{hex.EncodeToString(data), static})
		}
	}
	for range 40 {
		pair := random.Perm(frames)
		at := []time.Duration{tf.Latest, stamp(random.IntN(90)), stamp(0) + time.Duration(random.Int64N(9e9))}[random.IntN(3)]
		c.Lookups = append(c.Lookups, tfLookup{fmt.Sprint("f", pair[0]), fmt.Sprint("f", pair[1]), at})
	}
	return c
}

func TestROSTFAgreesWithTF2(t *testing.T) {
	need(t, "tf2_py")
	var cases []*tfCase
	var input bytes.Buffer
	for seed := range uint64(500) {
		if c := newTFCase(t, rand.New(rand.NewPCG(seed, 1))); c.Messages != nil {
			cases = append(cases, c)
			require.NoError(t, json.NewEncoder(&input).Encode(c))
		}
	}
	cmd := exec.Command("testdata/tf2_lookup.py")
	cmd.Stdin = &input
	output, err := cmd.Output()
	require.NoError(t, err)

	answers, found, refused := json.NewDecoder(bytes.NewReader(output)), 0, 0
	for i, c := range cases {
		var want [][]float64
		require.NoError(t, answers.Decode(&want))
		for j, ask := range c.Lookups {
			got, err := c.buffer.Lookup(ask.Target, ask.Source, ask.Stamp)
			w := want[j]
			require.Equal(t, w != nil, err == nil, "case %d, %+v: %v", i, ask, err)
			if w == nil {
				refused++
				continue
			}
			found++
			theirs := tf.Transform{Translation: r3.Vec{X: w[0], Y: w[1], Z: w[2]}, Rotation: quat.Number{Imag: w[3], Jmag: w[4], Kmag: w[5], Real: w[6]}}
			for _, p := range []r3.Vec{{}, {X: 1}, {Y: 1}} {
				require.InDelta(t, 0, r3.Norm(r3.Sub(got.Apply(p), theirs.Apply(p))), 1e-9, "case %d, %+v", i, ask)
			}
		}
	}
	t.Logf("%d lookups gave the same transform, and %d were refused by both", found, refused)
	require.Positive(t, min(found, refused))
}
