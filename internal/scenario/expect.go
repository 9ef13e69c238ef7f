package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"bt_executor/internal/bt"
	"bt_executor/internal/executor"
	"bt_executor/internal/spelling"
)

// defaultTolerance covers a float32's rounding, and a yaw that was written with four decimals.
const defaultTolerance = 1e-4

// The keys that say what an expectation is about, besides the kinds of happening.
const (
	subjectStatus     = "status"
	subjectBlackboard = "blackboard"
	subjectSequence   = "in_order"
	subjectExclusive  = "one_at_a_time"
	subjectNoGoal     = "no_goal"
	subjectNever      = "never"
	subjectState      = "state"
	subjectQueue      = "queue"
)

// qualifiers holds, for each subject, the keys that may stand beside it, other than within.
var qualifiers = map[string][]string{
	string(kindGoal): messageKeys, string(kindCancel): messageKeys, string(kindRequest): messageKeys, string(kindMessage): messageKeys,
	string(kindTicked): {"count"}, string(kindStarted): {"count"},
	string(kindSucceeded): resultKeys, string(kindFailed): resultKeys, string(kindHalted): resultKeys,
	subjectStatus: nil, subjectBlackboard: {"tolerance"}, subjectSequence: nil, subjectExclusive: nil, subjectNever: nil,
	string(kindOrder): {"count", "because", "outcome", "outputs", "tolerance"}, subjectNoGoal: {"grace"}, subjectState: nil, subjectQueue: nil,
	string(kindResult): {"count", "because", "outcome", "fields", "tolerance"}, string(kindFeedback): messageKeys,
}

var (
	messageKeys = []string{"count", "fields", "tolerance"}
	resultKeys  = []string{"count", "because"}
	subjects    = slices.Sorted(maps.Keys(qualifiers))
)

// expectation is one item of an expect list, with its window.
type expectation struct {
	span
	line        int
	subject     string
	open        bool
	first, last int // the happenings in the window are [first:last]

	// These say what is wrong, or "": looks as the window closes, and review after the run.
	looks   []func() string
	review  func() string
	verdict string
}

func (x *expectation) close(r *run) {
	x.last, x.open = len(r.happenings), false
	ofExecutor := x.subject == subjectState || x.subject == subjectQueue || x.subject == string(kindOrder)
	if r.firstTick == never && !ofExecutor && r.state != executor.Idle && r.state != executor.Paused {
		// "Nothing happened" would hold of any tree.
		x.verdict = fmt.Sprintf("the tree had not been ticked by %v, so this says nothing about it: "+
			"the executor first waits for a message on each topic that the tree reads, for up to input_timeout", x.to)
	}
	for _, look := range x.looks {
		x.verdict = cmp.Or(x.verdict, look())
	}
}

func (x *expectation) window() string { return fmt.Sprintf("between %v and %v", x.from, x.to) }

func (r *run) judge(expectations []*expectation) (failures []Failure) {
	if r.fault != nil {
		failures = append(failures, *r.fault)
	}
	failures = append(failures, r.disobeyed()...)
	for _, x := range expectations {
		if x.verdict == "" && x.review != nil {
			x.verdict = x.review()
		}
		if x.verdict != "" {
			failures = append(failures, Failure{x.line, x.verdict, x.from, x.to})
		}
	}
	return failures
}

func (r *run) readExpectations() (all []*expectation) {
	for i, st := range r.steps {
		window := span{st.at, r.Duration}
		if i+1 < len(r.steps) {
			window.to = r.steps[i+1].at
		}
		for _, e := range st.expect {
			all = append(all, r.expectation(e, window))
		}
	}
	for _, e := range r.expect {
		all = append(all, r.expectation(e, span{0, r.Duration}))
	}
	return all
}

func (r *run) expectation(e entry, window span) *expectation {
	subject, keys := r.subject(e)
	x := &expectation{span: window, line: e.Line, subject: subject}
	if keys.Has("within") {
		before := len(r.Errors)
		x.to = x.from + r.duration(keys["within"])
		if x.to == x.from && len(r.Errors) == before {
			r.Errorf(keys["within"].Line, "within must be more than 0s; a goal takes %v to reach its server", latency)
		} else if x.to > r.Duration {
			r.Errorf(keys["within"].Line, "this lasts until %v, but the scenario's duration is %v", x.to, r.Duration)
		}
	}
	switch subject {
	case "":
	case subjectStatus:
		r.expectStatus(x, keys[subject])
	case subjectBlackboard:
		r.expectKeys(x, keys[subject], r.tolerance(keys))
	case subjectSequence:
		x.review = r.expectSequence(x, keys[subject])
	case subjectExclusive:
		x.review = r.expectExclusive(x, keys[subject])
	case subjectNoGoal:
		x.review = r.expectNoGoal(x, keys)
	case subjectNever:
		x.review = r.expectNever(x, keys[subject])
	case subjectState:
		r.expectState(x, keys[subject])
	case subjectQueue:
		r.expectQueue(x, keys[subject])
	default:
		x.review = r.expectCount(x, r.pattern(kind(subject), keys, x.span), keys["count"])
	}
	return x
}

// subject reads an expectation's keys. It returns "" after an error.
func (r *run) subject(e entry) (string, record) {
	before := len(r.Errors)
	keys := r.Record(e, slices.Concat(subjects, []string{"within", "count", "fields", "tolerance", "because", "outcome", "outputs", "grace"})...)
	subject := r.only(keys, subjects...)
	if subject == "" && len(r.Errors) == before {
		r.Errorf(e.Line, "the expectation does not say what it is about%s", spelling.Hint("", subjects))
	}
	if len(r.Errors) > before {
		return "", nil
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if key != subject && key != "within" && !slices.Contains(qualifiers[subject], key) {
			r.Errorf(keys[key].Line, "%s does not go with %s", key, subject)
		}
	}
	return subject, keys
}

func (r *run) tolerance(keys record) float64 {
	if !keys.Has("tolerance") {
		return defaultTolerance
	}
	tolerance := r.number(keys["tolerance"])
	if tolerance < 0 || math.IsInf(tolerance, 0) {
		r.Errorf(keys["tolerance"].Line, "tolerance must be a finite number, and not negative")
	}
	return tolerance
}

// pairs is mapping for an expectation, in which it must not be empty.
func (r *run) pairs(e entry) []entry {
	before := len(r.Errors)
	entries := r.Mapping(e)
	if len(entries) == 0 && len(r.Errors) == before {
		r.Errorf(e.Line, "%s is empty, so it could never fail", e.Name)
	}
	return entries
}

func (r *run) expectStatus(x *expectation, e entry) {
	for _, pair := range r.pairs(e) {
		roles := r.oneNode(pair.Line, pair.Name)
		want, _ := bt.ParseStatus(r.choice(pair, "SUCCESS", "FAILURE", "RUNNING", "IDLE", "SKIPPED"))
		x.looks = append(x.looks, func() string {
			got, reason := lastResult(roles)
			if got == want {
				return ""
			}
			verdict := fmt.Sprintf("expected %s to be %v at %v, but it was %v", pair.Name, want, x.to, got)
			if reason != "" {
				verdict += ": " + reason
			}
			return verdict
		})
	}
}

func (r *run) expectState(x *expectation, e entry) {
	want := executor.State(r.choice(e, string(executor.Starting), string(executor.Running), string(executor.Paused),
		string(executor.Idle), string(executor.Stopping), string(gone)))
	x.looks = append(x.looks, func() string {
		if r.state == want {
			return ""
		}
		return fmt.Sprintf("expected the executor to be %s at %v, but it was %s", want, x.to, r.state)
	})
}

func (r *run) expectKeys(x *expectation, e entry, tolerance float64) {
	for _, pair := range r.pairs(e) {
		before := len(r.Errors)
		if r.checkKey(pair); len(r.Errors) == before && !r.writes("", pair.Name) {
			r.Errorf(pair.Line, "no node writes {%s} in the main tree, so its value says nothing about the tree", pair.Name)
		}
		want := r.keyValue(pair)
		x.looks = append(x.looks, func() string {
			got := r.mainBoard().Get(pair.Name)
			switch expected := fmt.Sprintf("expected {%s} to be %s at %v", pair.Name, shown(want), x.to); {
			case isValue(got, want, tolerance):
				return ""
			case got.IsNone():
				return expected + ", but it had no value"
			default:
				return expected + ", but it was " + shown(got.Any())
			}
		})
	}
}
