package loop

import "runtime"

// leastProcs is one each for the loop, a tree's build, the recorder and the collector.
const leastProcs = 4

// KeepAProcessor lets the kernel rather than Go share out a small machine's cores. The kernel
// soon gives one to a loop that wakes, where Go leaves a busy goroutine its own for 10 ms.
func KeepAProcessor() {
	if runtime.GOMAXPROCS(0) < leastProcs {
		runtime.GOMAXPROCS(leastProcs)
	}
}
