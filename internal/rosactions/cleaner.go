package rosactions

import "bt_executor/internal/bt"

// cleaner is a service leaf in the clean-up of a node.
type cleaner struct{ leaf, owner *bt.Node }

// yields keeps a higher branch's call behind that of the clean-up which it sets off. That branch starts before
// the halt, so it runs for a tick first.
func (s *serviceLeaf) yields(n *bt.Node) bool {
	if _, stands := s.Stands(n); stands || n.InCleanUp() {
		return false
	}
	if n.Fresh() && s.service.cleaners.Has(func(c cleaner) bool { return c.owner.Status() == bt.Running && !n.Under(c.owner) }) {
		n.WakeNow()
		return true
	}
	return s.service.cleaners.Has(func(c cleaner) bool { return c.leaf.InCleanUp() })
}
