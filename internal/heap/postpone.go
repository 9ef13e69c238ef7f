package heap

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

const (
	// allowance is how much may be allocated before a collection is no longer put off: more than a tree of 10,000 leaves takes to build.
	allowance = 256 << 20
	// leastGoal is the heap at which Go collects under GOGC=100, however little is live.
	leastGoal = 4 << 20
)

// Postpone runs work that allocates much, and collects its garbage afterwards rather than meanwhile. On two cores, work
// and a collection together leave no processor for a reaction, and Go takes one from them only after 10 ms.
func Postpone(work func()) {
	if !steering.TryLock() {
		work()
		return
	}
	defer steering.Unlock()
	goal, live := read("/gc/heap/goal:bytes"), read("/gc/heap/live:bytes")
	usual := debug.SetGCPercent(int(100 + 100*allowance/max(live, leastGoal)))
	restore := sync.OnceFunc(func() { debug.SetGCPercent(usual) })
	runtime.AddCleanup(new([32]byte), func(struct{}) { restore() }, struct{}{}) // at the next collection, should the allowance run out
	work()
	if read("/memory/classes/heap/objects:bytes") > goal {
		runtime.GC()
	}
	restore()
}

func read(metric string) uint64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
