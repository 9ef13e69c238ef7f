package soak

import (
	"cmp"
	"flag"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const defaultSeeds = 800

var (
	seeds     = flag.Uint64("seeds", defaultSeeds, "how many seeds to run")
	firstSeed = flag.Uint64("from", 1, "the first seed")
	oneSeed   = flag.Uint64("seed", 0, "run only this seed, and print its transcript")
	sought    = flag.String("until", "", "stop at the first violation of this invariant")
)

// maxFailures is how many failed seeds end the search.
const maxFailures = 10

type failure struct {
	seed      uint64
	violation string
}

// search plays a range of seeds on every core.
func search(from, count uint64) (total tally, failures []failure) {
	defer debug.SetGCPercent(debug.SetGCPercent(1000)) // a run leaves nothing but garbage
	var taken atomic.Uint64
	var mu sync.Mutex
	var found bool
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for stop := false; !stop; {
				n := taken.Add(1) - 1
				if n >= count {
					return
				}
				result := play(from+n, nil)
				mu.Lock()
				total.add(result.tally)
				if result.violation != "" {
					failures = append(failures, failure{from + n, result.violation})
				}
				found = found || strings.HasPrefix(result.violation, *sought+": ")
				stop = found || len(failures) >= maxFailures
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	slices.SortFunc(failures, func(a, b failure) int { return cmp.Compare(a.seed, b.seed) })
	return total, failures
}

func transcribe(seed uint64) (string, outcome) {
	var transcript strings.Builder
	result := play(seed, &transcript)
	return transcript.String(), result
}

func TestSoak(t *testing.T) {
	if *oneSeed != 0 {
		transcript, result := transcribe(*oneSeed)
		t.Logf("seed %d:\n%s", *oneSeed, transcript)
		require.Empty(t, result.violation)
		return
	}
	if testing.Short() {
		*seeds = min(*seeds, defaultSeeds/10)
	}
	total, failures := search(*firstSeed, *seeds)
	t.Logf("%d seeds from %d, %d with a violation:\n%v", *seeds, *firstSeed, len(failures), total)
	for _, f := range failures {
		t.Errorf("seed %d: %s", f.seed, f.violation)
	}
	if len(failures) > 0 {
		seed := failures[0].seed
		transcript, _ := transcribe(seed)
		t.Fatalf("to repeat it: go test ./internal/soak -run TestSoak -v -seed %d\n%s", seed, transcript)
	}
	for c := firstLimit; c < counters; c++ {
		assert.LessOrEqual(t, total[c], mostExcused(c, *seeds), "too much is excused: %s", counterNames[c])
	}
	if *seeds >= defaultSeeds {
		for c := none + 1; c < firstLimit; c++ {
			assert.Positive(t, total[c], "the runs never reach: %s", counterNames[c])
		}
	}
}

// A run depends on its seed alone: not on the runs before it, nor on whether it is transcribed.
func TestSameSeedSameRun(t *testing.T) {
	const count = 40
	transcripts, outcomes := map[uint64]string{}, map[uint64]outcome{}
	for seed := uint64(1); seed <= count; seed++ {
		transcripts[seed], outcomes[seed] = transcribe(seed)
		require.NotEqual(t, transcripts[seed-1], transcripts[seed])
	}
	for seed := uint64(count); seed > 0; seed-- {
		again, _ := transcribe(seed)
		require.Equal(t, transcripts[seed], again, "seed %d", seed)
		require.Equal(t, outcomes[seed], play(seed, nil), "seed %d", seed)
	}
}
