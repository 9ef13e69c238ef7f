// Package alloctest tells a test how much memory some work asked for. It imports nothing of the project.
package alloctest

import "runtime/metrics"

// Bytes runs work and returns what the process allocated meanwhile, freed or not. Small objects are counted
// a block at a time, so allow a megabyte either way. A test that uses it cannot be parallel.
func Bytes(work func()) int {
	before := total()
	work()
	return total() - before
}

func total() int {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}
