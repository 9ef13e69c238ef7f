package inputs

import (
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros"
)

// This file says whether a tree has the data for its first tick.

// discoveryTime is how long Await looks for a topic's publisher.
const discoveryTime = time.Second

// Ready reports whether every input has had a message that its leaves can judge, and a tree has what its nodes await.
// Nothing is waited for once its topic has been listened to for as long as patience.
func (s *Set) Ready(tree *bt.Tree, patience time.Duration) bool {
	now := s.Node.Loop.Now()
	return !slices.ContainsFunc(s.watched(), func(in *Input) bool {
		awaiting := in.Count == 0 && !in.optional() || in.Watchers.Has(Watcher.Awaiting)
		return awaiting && now.Sub(in.openedAt) < patience
	}) && !s.awaited.Has(func(a awaited) bool {
		age := now.Sub(a.from.openedAt)
		return age < patience && (a.from.published || age < discoveryTime) && a.node.Tree() == tree && a.node.Attached() && a.lacks()
	})
}

// Await is for a node that reads a topic with no Input, as of TF. Its tree is not Ready while it lacks something that may yet come.
func (s *Set) Await(o *bt.Opening, topic string, lacks func() bool) {
	from := s.sources.Take(o, s.Node, topic, "", func(name string) (from *source, err error) {
		from = &source{openedAt: s.Node.Loop.Now()}
		from.Endpoint, err = s.Node.Watch(ros.Publishers, name, func(publishers []ros.Peer) { from.published = len(publishers) > 0 })
		return from, err
	})
	if from != nil {
		s.awaited.Keep(o, awaited{o.Node, from, lacks})
	}
}

type awaited struct {
	node  *bt.Node
	from  *source
	lacks func() bool
}

// source watches the publishers of a topic that is awaited.
type source struct {
	ros.Endpoint
	openedAt  time.Time // on the loop's clock
	published bool
}
