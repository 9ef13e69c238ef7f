// Package heap chooses when Go collects garbage: so that a quiet process is small, and a build delays no reaction. It may import loop.
package heap

import (
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"bt_executor/internal/loop"
)

const (
	trimPeriod = 2 * time.Second
	// minGarbage is the least that is worth a collection.
	minGarbage = 512 << 10
)

// steering is held by whoever has taken the timing of collections over.
var steering sync.Mutex

// Trim gives garbage back to the system while little is being made. Go would let 4 MiB gather, which is more
// than a mission's tree takes. A lower GOGC would do too, but under point clouds would collect all the time.
func Trim(l loop.Loop) {
	samples := []metrics.Sample{{Name: "/gc/cycles/automatic:gc-cycles"}, {Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/free:bytes"}}
	var cyclesBefore uint64
	loop.Roughly(l, trimPeriod, func() {
		metrics.Read(samples)
		cycles, live := samples[0].Value.Uint64(), samples[1].Value.Uint64()
		held := samples[2].Value.Uint64() + samples[3].Value.Uint64()
		if cycles == cyclesBefore && held > live+max(minGarbage, live/2) && steering.TryLock() {
			l.Aside(func() {
				defer steering.Unlock()
				debug.FreeOSMemory()
			}, func() {})
		}
		cyclesBefore = cycles
	})
}
