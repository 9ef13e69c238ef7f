package scenario

import (
	"maps"
	"slices"
	"strings"

	"bt_executor/internal/navigator"
	"bt_executor/internal/ros"
	"bt_executor/internal/spelling"
)

// wiring is the names and types that trees use, so that a scenario need give no type and cannot give a name that nothing uses.
type wiring struct{ inputs, outputs, actions, services endpoints }

// tap is an executor's transport, which notes its wiring.
type tap struct {
	ros.Transport
	wiring
}

// endpoints holds type names by resolved name.
type endpoints map[string]string

func newWiring() wiring { return wiring{endpoints{}, endpoints{}, endpoints{}, endpoints{}} }

func (w wiring) add(more wiring) {
	maps.Copy(w.inputs, more.inputs)
	maps.Copy(w.outputs, more.outputs)
	maps.Copy(w.actions, more.actions)
	maps.Copy(w.services, more.services)
}

func (w wiring) needs(name string) bool { return w.inputs[name]+w.actions[name]+w.services[name] != "" }

const actionInfix = "/_action/"

func (w *tap) Subscribe(topic ros.Topic, receive func(ros.Sample)) (ros.Endpoint, error) {
	if !strings.Contains(topic.Name, actionInfix) {
		w.inputs[topic.Name] = topic.Type
	}
	return w.Transport.Subscribe(topic, receive)
}

func (w *tap) Advertise(topic ros.Topic) (ros.Publisher, error) {
	if !strings.Contains(topic.Name, actionInfix) {
		w.outputs[topic.Name] = topic.Type
	}
	return w.Transport.Advertise(topic)
}

func (w *tap) Connect(service ros.Service, ready func(bool)) (ros.Client, error) {
	switch action, part, isAction := strings.Cut(service.Name, actionInfix); {
	case !isAction:
		w.services[service.Name] = service.Type
	case part == "send_goal":
		w.actions[action] = strings.TrimSuffix(service.Type, "_SendGoal")
	}
	return w.Transport.Connect(service, ready)
}

func (e endpoints) names() []string { return slices.Sorted(maps.Keys(e)) }

// short spells a resolved name as a tree file would.
func short(name string) string {
	for _, node := range []string{executorName, navigator.Name} {
		if rest, private := strings.CutPrefix(name, "/"+node+"/"); private {
			return "~/" + rest
		}
	}
	return strings.TrimPrefix(name, "/")
}

// endpoint resolves a name that must be among some endpoints, and returns "" if it is not.
// what completes "the tree ...", as in "reads no topic".
func (r *run) endpoint(line int, name, what string, among ...endpoints) string {
	full := r.resolve(name)
	var names []string
	for _, set := range among {
		if set[full] != "" {
			return full
		}
		for other := range set {
			names = append(names, short(other))
		}
	}
	if name != "" {
		r.Errorf(line, "the tree %s %.80q%s", what, name, spelling.Hint(short(name), names))
	}
	return ""
}

// resolve returns a name as the executor reads it, or "" if it is no ROS name.
func (r *run) resolve(name string) string {
	full, _ := r.process.node.Resolve(name)
	return full
}

// replaced reports whether only nodes that are scripted, or trees that are not ordered, would have used a topic or server.
// It is then no mistake, since a file sets one world for scenarios that script and order different things.
func (r *run) replaced(name string) bool {
	full := r.resolve(name)
	return !r.wiring.needs(full) && r.understudies().wiring.needs(full)
}
