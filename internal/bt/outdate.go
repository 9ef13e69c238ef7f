package bt

// This file is for a tree whose owner changes what it is for, without halting it: a navigation that gets a new goal.

// OnOutdate has f called by Outdate. A node that waits before it does its work again should do it at its next tick.
func (c *Config) OnOutdate(f func()) { c.Node.scope.outdaters = append(c.Node.scope.outdaters, f) }

// Outdate tells the nodes that what they have done so far was done for something else. Call it between ticks.
func (s *scope) Outdate() {
	for _, f := range s.outdaters {
		f()
	}
}
