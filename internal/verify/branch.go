package verify

import (
	"slices"

	"bt_executor/internal/bt"
)

// ownBranch returns the nodes that a condition leads to by holding, and only by that or by another check's holding in its place.
func ownBranch(n *bt.Node) (tops []*bt.Node) {
	for held := bt.Success; !n.IsRoot() && n.Element().Guards.Results() == 0; n = n.Parent() {
		p, later := n.Parent(), n.Parent().Children()[n.Index()+1:]
		switch spec := p.Element().Spec; {
		case p.Element().Call != nil:
		case spec.Sequence && held == bt.Success, spec.Fallback && held == bt.Failure:
			tops = append(tops, later...)
		case spec.Sequence, spec.Fallback: // it ends the series, which says that it holds only if the rest are checks too
			if p.Has(func(s *bt.Spec) bool { return s.Kind == bt.KindAction }) {
				return tops
			}
		case spec.Branches != nil && n.Index() == 0:
			if i := slices.Index(spec.Branches, held); i >= 0 && i < len(later) {
				tops = append(tops, later[i])
			}
			return tops
		case spec.Kind == bt.KindDecorator && spec.PassesThrough && spec.Returns != nil:
			onHold, onClear := spec.Returns(p.Element(), bt.Only(held)), spec.Returns(p.Element(), bt.Only(opposite(held)))
			if onHold == bt.Only(opposite(held)) && onClear == bt.Only(held) {
				held = opposite(held)
			} else if onClear.Has(held) {
				return tops
			}
		default:
			return tops
		}
	}
	return tops
}

func opposite(s bt.Status) bt.Status { return bt.SuccessIf(s == bt.Failure) }
