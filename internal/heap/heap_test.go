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

func TestACollectionIsPutOffForABuildButNotWithoutEnd(t *testing.T) {
	cycles := func() uint64 { return read("/gc/cycles/total:gc-cycles") }
	allocate := func(megabytes int) (collections uint64) {
		before := cycles()
		for range megabytes {
			garbage = make([]byte, 1<<20)
		}
		return cycles() - before
	}
	runtime.GC()
	usual, before := read("/gc/gogc:percent"), cycles()
	Postpone(func() { assert.Zero(t, allocate(100)) })
	assert.Equal(t, before+1, cycles())
	assert.Equal(t, usual, read("/gc/gogc:percent"))

	Postpone(func() {
		assert.Positive(t, allocate(2*allowance>>20))
		assert.Eventually(t, func() bool { return read("/gc/gogc:percent") == usual }, time.Minute, time.Millisecond)
	})
}
