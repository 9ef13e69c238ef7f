package bt

// Retry is for a node that has mended what made its child fail, and is about to run it again. It must not do so without end.
func (n *Node) Retry() { n.retried = n.tree.nodeTicks }

// IsRetry reports whether a node above this one has called Retry since this one's last run of several ticks, and within the same
// run of its own. Then this one need not pause after a failure. A tree that starts over is no retry.
func (n *Node) IsRetry() bool {
	for above := n.parent; above != nil; above = above.parent {
		if above.last == Running && above.began <= n.ended && n.ended <= above.retried {
			return true
		}
	}
	return false
}
