//go:build cgo

package fastdds

import (
	"maps"

	"bt_executor/internal/ros"
)

// ownHash returns the nth of an endpoint's hashes, if it has them.
func ownHash(hashes *ros.Hashes, n int) string {
	if hashes == nil {
		return ""
	}
	return hashes.Own[n]
}

// hashWatch follows the hashes of the readers of what an endpoint writes, and of the writers of what it reads.
type hashWatch struct {
	writes, reads ddsTopic
	report        func(map[ros.GID]string)
	known         map[ros.GID]string
}

// watchHashes makes an endpoint of close that also reports hashes, until it is closed.
func (t *transport) watchHashes(hashes *ros.Hashes, writes, reads ddsTopic, close func()) endpoint {
	if hashes == nil {
		return endpoint{t, close}
	}
	w := &hashWatch{writes: writes, reads: reads, report: hashes.Peers}
	t.graph.hashWatches[w] = struct{}{}
	if t.reviewHashes(w) {
		t.nudge()
	}
	return endpoint{t, func() {
		delete(t.graph.hashWatches, w)
		close()
	}}
}

func (t *transport) reviewHashes(w *hashWatch) (changed bool) {
	peers := map[ros.GID]string{}
	for readers, own := range map[bool]ddsTopic{true: w.writes, false: w.reads} {
		for id, topic := range t.graph.side(readers) {
			if topic.name == own.name && topic.typ == own.typ {
				peers[ros.GID(id)] = topic.hash
			}
		}
	}
	if changed = !maps.Equal(peers, w.known); changed {
		w.known = peers
		t.emit(func() { w.report(peers) })
	}
	return changed
}
