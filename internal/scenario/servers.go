package scenario

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/yamlfile"
)

// The ways for a server not to be there.
const (
	absent = "absent" // it has not started, or has left with a goodbye
	dead   = "dead"   // it was killed, and looks present until its lease runs out
)

// server stands in for an action or a service server. Each is a process of its own, so that it can die.
type server struct {
	name    string
	action  *rosmsg.Action  // or
	service *rosmsg.Service // nil for an action

	conducts turns[conduct]
	node     *ros.Node // nil while it is not there
	process  *loop.Process
	client   *ros.ActionClient // that of the other client; nil unless a step needs it
}

// turns hands out its items one by one, and then the last for ever.
type turns[T any] []T

func (t *turns[T]) next() T {
	item := (*t)[0]
	if len(*t) > 1 {
		*t = (*t)[1:]
	}
	return item
}

// makeServers gives every action and service of the tree a server, with the default conduct.
func (r *run) makeServers() {
	for name, typeName := range r.wiring.actions {
		action, err := r.types.Action(typeName)
		r.must(err)
		r.servers[name] = &server{name: name, action: action}
	}
	for name, typeName := range r.wiring.services {
		service, err := r.types.Service(typeName)
		r.must(err)
		r.servers[name] = &server{name: name, service: service}
	}
}

// presence returns absent or dead if e says so, and otherwise "".
func presence(e entry) string {
	if word := strings.ToLower(e.Value.Value); word == absent || word == dead {
		return word
	}
	return ""
}

func (r *run) readServer(e entry) (apply func()) {
	s := r.servers[r.endpoint(e.Line, e.Name, "uses no action or service", r.wiring.actions, r.wiring.services)]
	switch {
	case s == nil:
		return nil
	case presence(e) != "":
		return func() { r.stopServer(s, presence(e)) }
	case e.Value.Kind == yaml.ScalarNode || e.Value.Kind == yaml.SequenceNode && len(e.Value.Content) == 0:
		r.Errorf(e.Line, "%s cannot be %.80q; write absent, dead, {} or how it behaves, such as {succeed_after: 30s}", e.Name, yamlfile.Flow(e.Value))
	}
	var conducts turns[conduct]
	for _, item := range yamlfile.List(e, e.Name) {
		if item.Value.Kind != yaml.ScalarNode || item.Value != e.Value {
			conducts = append(conducts, r.conduct(s, item))
		}
	}
	return func() {
		r.notef("%s behaves as %s", s.name, yamlfile.Flow(e.Value))
		r.startServer(s, conducts)
	}
}

func (r *run) startServer(s *server, conducts turns[conduct]) {
	for _, c := range conducts {
		if s.action != nil {
			r.inRelease(c.result, s.action.Result)
			r.inRelease(c.feedback, s.action.Feedback)
		}
	}
	if s.conducts = conducts; s.node != nil {
		return
	}
	r.started++
	s.process = loop.NewProcess(r.loop)
	node, err := ros.NewNode(s.process, r.bus.Dial, ros.Options{Identity: ros.Identity{Name: fmt.Sprint("server_", r.started)}, Types: r.serverTypes()})
	switch s.node = node; {
	case err != nil:
	case s.action != nil:
		_, err = node.ServeAction(s.name, s.action.Name, r.actionHandler(s))
	default:
		_, err = node.Serve(s.name, s.service.Name, r.serviceHandler(s))
	}
	r.must(err)
}

func (r *run) stopServer(s *server, how string) {
	r.notef("%s is %s", s.name, how)
	if s.node == nil {
		return
	}
	if how == dead {
		r.bus.Conn(s.node.Identity().FullName()).Kill()
	} else {
		r.must(s.node.Close())
	}
	s.process.Kill()
	s.node = nil
	for _, g := range r.goals {
		if g.action == s.name && g.ended == never {
			g.ended = r.now()
		}
	}
}

// startOtherServers starts those of which the scenario says nothing at its start.
func (r *run) startOtherServers() {
	for _, name := range slices.Concat(r.wiring.actions.names(), r.wiring.services.names()) {
		if _, said := r.said(r.steps[0], name); !said {
			r.startServer(r.servers[name], turns[conduct]{r.conduct(r.servers[name], entry{})})
		}
	}
}

// said returns what a step says of a server.
func (r *run) said(st step, server string) (entry, bool) {
	for _, e := range st.world[partServers] {
		if r.resolve(e.Name) == server {
			return e, true
		}
	}
	return entry{}, false
}

// everThere reports whether a server is there at any time in a span.
func (r *run) everThere(server string, during span) bool {
	there := true
	for _, st := range r.steps {
		if st.at >= during.to || there && st.at > during.from {
			break
		}
		if e, said := r.said(st, server); said {
			there = presence(e) == ""
		}
	}
	return there
}
