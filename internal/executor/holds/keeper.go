package holds

import (
	"fmt"
	"sync"
	"time"
)

// Keeper writes a file away from its caller. Of holds that pile up, only the latest are written.
type Keeper struct {
	path    string
	writes  sync.WaitGroup
	writing sync.Mutex // held by the goroutine that has the file

	mu      sync.Mutex
	latest  Holds
	waiting []func(error)
	trouble error
}

// NewKeeper touches nothing yet.
func NewKeeper(path string) *Keeper { return &Keeper{path: path} }

// Keep returns at once. It calls done, on any goroutine, when these holds or later ones have been written.
func (k *Keeper) Keep(h Holds, done func(error)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.latest, k.waiting = h, append(k.waiting, done); len(k.waiting) == 1 {
		k.writes.Go(k.write)
	}
}

func (k *Keeper) write() {
	k.writing.Lock()
	defer k.writing.Unlock()
	k.mu.Lock()
	h, waiting := k.latest, k.waiting
	k.waiting = nil
	k.mu.Unlock()

	err := write(k.path, h)
	if err != nil {
		err = fmt.Errorf("a restart would not know what holds the robot: %w", err)
	}
	k.mu.Lock()
	k.trouble = err
	k.mu.Unlock()
	for _, done := range waiting {
		done(err)
	}
}

// Trouble says why the last write failed, or is nil.
func (k *Keeper) Trouble() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.trouble
}

// Flush waits, for up to limit, until what was given to Keep has been written. Call it after the last Keep.
func (k *Keeper) Flush(limit time.Duration) {
	flushed := make(chan struct{})
	go func() {
		k.writes.Wait()
		close(flushed)
	}()
	select {
	case <-flushed:
	case <-time.After(limit):
	}
}
