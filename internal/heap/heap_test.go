package heap

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/loop"
)

var garbage []byte

func forcedCollections() uint32 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.NumForcedGC
}

func TestGarbageIsGivenBackOnce(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	v := loop.NewVirtual()
	Trim(v)
	v.RunFor(time.Minute)
	before := forcedCollections()
	v.RunFor(time.Minute)
	assert.Equal(t, before, forcedCollections(), "there is nothing to gain")

	garbage = make([]byte, 4*minGarbage)
	garbage[0], garbage = 1, nil
	v.RunFor(time.Minute)
	assert.Equal(t, before+1, forcedCollections())
}
