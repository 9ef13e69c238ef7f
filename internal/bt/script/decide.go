package script

// Decide is Test as a tree asks it, of a ScriptCondition or a guard. As in BehaviorTree.CPP,
// a result that is a negative number, or an int above 1, is an error rather than true.
func (s *Bound) Decide() (bool, error) {
	root := s.root
	if root.op == opAnd || root.op == opOr || root.op == opNot || root.op.compares() {
		return s.Test()
	}
	s.start()
	v, f := s.eval(root)
	if f.isMissingItem() {
		return false, nil
	}
	if f != nil {
		return false, s.report(f)
	}
	holds, err := v.AsBool()
	if err != nil {
		return false, s.report(root.faultFrom(err))
	}
	if v.kind.IsNumber() && v.number() < 0 || v.kind == Int && v.number() > 1 {
		return false, s.report(root.faultf(`%s is neither true nor false; compare it, as in "!= 0"`, v.describe()))
	}
	return holds, nil
}
