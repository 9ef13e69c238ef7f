package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"

	"bt_executor/internal/yamlfile"
)

// This file reads what a step does to the executor, and as its clients.

const (
	verbPause       = "pause"
	verbResume      = "resume"
	verbReload      = "reload"
	verbReset       = "reset"
	verbOrder       = "order"
	verbCancelOrder = "cancel_order"
	verbSendGoal    = "send_goal"
	verbCancelGoal  = "cancel_goal"
	verbKill        = "kill"
	verbStop        = "stop"
	verbRestart     = "restart"
)

var (
	verbs = []string{verbPause, verbResume, verbReload, verbReset, verbOrder, verbCancelOrder, verbSendGoal, verbCancelGoal, verbKill, verbStop, verbRestart}
	// verbOptions holds the keys of those whose value is otherwise just true.
	verbOptions = map[string][]string{
		verbPause: {"refused"}, verbResume: {"refused"}, verbReload: {"tree", "refused"}, verbReset: {"tree", "refused"},
		verbKill: nil, verbStop: nil, verbRestart: {"tree"},
	}
)

// command is one thing that a step does.
type command struct {
	verb string
	entry
	treeFile string // that takes the place of the one so far, or ""
	refused  bool   // is what is expected
	order    *order
	// These are for a command to the navigator.
	action, goalTree string
}

// order is a goal for ~/execute_tree. Several may share a name.
type order struct {
	line               int
	name, tree         string
	blackboard         []entry
	queue, keepTicking bool
	priority           int32
}

// commands returns those of a step in the order in which they are written, but for a restart, which comes first.
func (r *reader) commands(step entry) (all []command) {
	for _, e := range r.Mapping(step) {
		before := len(all)
		switch _, plain := verbOptions[e.Name]; {
		case !slices.Contains(verbs, e.Name):
			continue
		case e.Name == verbRestart:
			all = slices.Insert(all, 0, r.plainCommand(e))
		case plain:
			all = append(all, r.plainCommand(e))
		case e.Name == verbSendGoal:
			errors := len(r.Errors)
			for _, goal := range r.Mapping(e) {
				all = append(all, command{verb: e.Name, entry: goal})
			}
			if len(r.Errors) > errors {
				continue
			}
		default:
			for _, item := range yamlfile.List(e, e.Name) {
				c := command{verb: e.Name, entry: item}
				if e.Name == verbOrder {
					c.order = r.order(item)
				}
				all = append(all, c)
			}
		}
		if len(all) == before {
			r.Errorf(e.Line, "%s has no value", e.Name)
		}
	}
	return all
}

func (r *reader) plainCommand(e entry) command {
	c, options := command{verb: e.Name, entry: e}, verbOptions[e.Name]
	if e.Value.Kind == yaml.MappingNode && options != nil {
		keys := r.Record(e, options...)
		c.treeFile, c.refused = r.beside(keys["tree"]), r.flag(keys["refused"])
		return c
	}
	var yes bool
	if err := e.Value.Decode(&yes); err != nil || !yes {
		advice := ""
		if slices.Contains(options, "tree") {
			advice = fmt.Sprintf(", or %s: {tree: edited.xml}", e.Name)
		}
		r.Errorf(e.Line, "write %s: true%s", e.Name, advice)
	}
	return c
}

func (r *reader) flag(e entry) bool { return r.choice(e, "true", "false") == "true" }

func (r *reader) order(e entry) *order {
	keys := record{"tree": e}
	if e.Value.Kind != yaml.ScalarNode {
		keys = r.Record(e, "name", "tree", "blackboard", "queue", "priority", "keep_ticking")
	}
	o := &order{
		line: e.Line, tree: r.text(keys["tree"]), blackboard: r.Mapping(keys["blackboard"]),
		queue: r.flag(keys["queue"]), keepTicking: r.flag(keys["keep_ticking"]),
	}
	o.name = cmp.Or(r.text(keys["name"]), o.tree, "main")
	if text := r.text(keys["priority"]); text != "" {
		priority, err := strconv.ParseInt(text, 10, 32)
		if o.priority = int32(priority); err != nil {
			r.Errorf(keys["priority"].Line, "priority is %.80q, which is not a whole number of 32 bits, such as 0 or 5", text)
		}
	}
	return o
}

func (c command) ends() bool { return c.verb == verbKill || c.verb == verbStop }

// checkCommands refuses those that cannot be carried out at their time.
func (r *reader) checkCommands(s *Scenario) {
	running, ordered := true, map[string]bool{}
	for _, st := range s.steps {
		for _, c := range st.commands {
			if !c.ends() {
				continue
			}
			if st.at == 0 || !running {
				r.Errorf(c.Line, "the executor is not running at %v, so there is nothing to %s", st.at, c.verb)
			}
			running = false
		}
		for _, c := range st.commands {
			switch {
			case c.ends() || c.action == "" && (c.verb == verbSendGoal || c.verb == verbCancelGoal):
			case c.verb == verbRestart && running:
				r.Errorf(c.Line, "the executor is running at %v; kill or stop it before a restart", st.at)
			case c.verb == verbRestart:
				running = true
			case !running:
				r.Errorf(c.Line, "the executor is not running at %v; restart it before %s", st.at, c.verb)
			case c.order != nil:
				ordered[c.order.name] = true
			case c.verb == verbCancelOrder && !s.navigates:
				if name := r.text(c.entry); name != "" && !ordered[name] {
					r.Errorf(c.Line, "no order called %.80q has been sent by then%s", name, hintAmong(name, ordered))
				}
			}
		}
	}
}

// allCommands yields each with its time.
func (s *Scenario) allCommands(yield func(command, time.Duration) bool) {
	for _, st := range s.steps {
		for _, c := range st.commands {
			if !yield(c, st.at) {
				return
			}
		}
	}
}

// gives reports whether a step has one of these verbs.
func (s *Scenario) gives(verbs ...string) bool {
	for c := range s.allCommands {
		if slices.Contains(verbs, c.verb) {
			return true
		}
	}
	return false
}

// readCommands returns what a step does before it changes the world, and what after.
func (r *run) readCommands(st step) (ends, others []func()) {
	for _, c := range st.commands {
		switch c.verb {
		case verbKill:
			ends = append(ends, r.kill)
		case verbStop:
			ends = append(ends, r.stop)
		case verbRestart:
			others = append(others, func() { r.restart(c.treeFile) })
		case verbOrder:
			others = append(others, r.readOrder(c))
		case verbCancelOrder:
			others = append(others, func() { r.cancelOrders(c) })
		case verbSendGoal:
			if c.action != "" {
				others = append(others, r.readNavigation(c))
			} else {
				others = append(others, r.readForeignGoal(c))
			}
		case verbCancelGoal:
			if c.action != "" {
				others = append(others, func() { r.cancelNavigation(c) })
			} else {
				others = append(others, r.readForeignCancel(c))
			}
		default:
			others = append(others, func() { r.trigger(c) })
		}
	}
	return ends, others
}
