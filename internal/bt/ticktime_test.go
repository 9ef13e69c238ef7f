package bt_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
)

// hastyClock moves on each time that it is read.
type hastyClock struct{ seconds int64 }

func (c *hastyClock) Now() time.Time {
	c.seconds++
	return time.Unix(c.seconds, 0)
}

func TestTickTimeStandsStillWithinATick(t *testing.T) {
	var times []time.Time
	asks := bt.Func(func(n *bt.Node) bt.Status {
		times = append(times, n.TickTime(), n.TickTime())
		return bt.Success
	})
	tree, err := bt.Build("Main", &bt.Element{Spec: &bt.Spec{Name: "Asks", New: func(*bt.Config) (bt.Behavior, error) { return asks, nil }}}, bt.NewBlackboard(), &hastyClock{})
	require.NoError(t, err)
	require.NoError(t, tree.Open())
	for range 2 {
		_, err = tree.Tick()
		require.NoError(t, err)
	}
	assert.Equal(t, times[0], times[1])
	assert.True(t, times[2].After(times[1]))
}
