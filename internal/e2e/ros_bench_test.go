//go:build cgo && integration

package e2e

import (
	"slices"
	"syscall"
	"testing"
	"time"
)

// BenchmarkROSKillAtTheFirstGoal kills a new rclgo executor the moment that its goal runs, when its
// guardian has had least time to find the server. It times the goal's start, and the cancel.
func BenchmarkROSKillAtTheFirstGoal(b *testing.B) {
	for _, middleware := range middlewares {
		b.Run(middleware, func(b *testing.B) {
			w := soleWorld(b)
			sim := w.robot("/")
			w.env = []string{"RMW_IMPLEMENTATION=rmw_" + middleware + "_cpp", "CYCLONEDDS_URI=" + manyParticipants}
			h := &rosWorld{world: w, program: rclgoBuild(b)}
			var starts, cancels []time.Duration
			for b.Loop() {
				robot, began := sim.follow(), time.Now()
				executor := h.executor(h.loneLeaf()...)
				robot.next(" accepted")
				killed := time.Now()
				executor.signal(syscall.SIGKILL)
				robot.next(" cancelled")
				starts, cancels = append(starts, killed.Sub(began)), append(cancels, time.Since(killed))
				executor.exitCode()
			}
			for name, times := range map[string][]time.Duration{"start": starts, "cancel": cancels} {
				slices.Sort(times)
				b.ReportMetric(float64(times[len(times)/2].Milliseconds()), name+"-p50-ms")
				b.ReportMetric(float64(times[len(times)-1].Milliseconds()), name+"-max-ms")
			}
		})
	}
}
