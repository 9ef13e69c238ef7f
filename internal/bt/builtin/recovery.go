package builtin

import "bt_executor/internal/bt"

var recoverySpecs = []bt.Spec{{
	Name: "RecoveryNode", Kind: bt.KindControl, Branches: []bt.Status{bt.Failure}, Repeats: true, // its recovery
	Doc:   "Retries its first child after a recovery, as in Nav2. When the first child fails it runs the second, and tries the first again if the second succeeds.",
	Ports: []bt.Port{counting(input("number_of_retries", intType, "1", "How many times to recover. Format 3 reads it once, when the tree is loaded."))},
	Check: func(c *bt.Check) { wantChildren(c, 2, 2, "2 children (an action and its recovery)") },
	Pure:  func(e *bt.Element) bool { return e.Format == bt.Format4 || !isKey(e, "number_of_retries") },
	New:   newRecovery,
}}

// fewRetries is the most that count as limited. With more, the leaves keep their own pace, or they would flood a server.
const fewRetries = 100

type recovery struct {
	port       *bt.Reader[int] // nil in format 3
	allowed    int
	retries    int
	recovering bool
}

func newRecovery(c *bt.Config) (bt.Behavior, error) {
	r := &recovery{port: bt.Input[int](c, "number_of_retries"), allowed: 1}
	if c.Format == bt.Format3 {
		r.readPort()
		r.port = nil
	}
	return remembering(c, r)
}

// readPort keeps the last good value, as Nav2 does. Nav2 holds it unsigned, so a negative one is no limit.
func (r *recovery) readPort() {
	if r.port == nil {
		return
	}
	if allowed, err := r.port.Get(); err == nil {
		r.allowed = int(uint32(allowed))
	}
}

func (r *recovery) Tick(n *bt.Node) bt.Status {
	r.readPort()
	action, remedy := n.Children()[0], n.Children()[1]
	for r.retries <= r.allowed {
		if !r.recovering {
			result := action.Tick()
			if result == bt.Running {
				return bt.Running
			}
			if result != bt.Failure || r.retries == r.allowed {
				return r.finish(n, result)
			}
			action.Reset()
			r.recovering = true
		}
		switch remedy.Tick() {
		case bt.Running:
			return bt.Running
		case bt.Failure:
			n.Blame(action)
			return r.finish(n, bt.Failure)
		case bt.Skipped: // Nav2 keeps its count of retries here
			remedy.Reset()
			r.recovering = false
			n.Blame(action)
			return bt.Failure
		}
		remedy.Reset()
		if n.CountUp(&r.retries, r.allowed); r.allowed <= fewRetries {
			n.Retry()
		}
		r.recovering = false
		if !n.MayLoop() {
			return bt.Running
		}
	}
	n.Say(n.Name() + " has used up its retries")
	return r.finish(n, bt.Failure)
}

func (r *recovery) finish(n *bt.Node, result bt.Status) bt.Status {
	n.ResetChildren()
	r.Halt(n, "")
	return result
}

func (r *recovery) Halt(*bt.Node, string) { r.retries, r.recovering = 0, false }

func (r *recovery) progress(m *bt.Memory) {
	m.Count("retries", &r.retries)
	m.Flag("recovering", &r.recovering)
}
