package rosactions

import (
	"fmt"
	"path"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals"
	"bt_executor/internal/goals/nav2"
)

// route is the way to a server, for all the leaves that say the same of it.
type route struct {
	goals.Route
	dispatcher *goals.Dispatcher
}

// Close implements io.Closer.
func (r *route) Close() error {
	r.dispatcher.Close(r.Route)
	return nil
}

// use is an action in a tree, whose grafts count as part of it.
type use struct {
	tree   *bt.Tree
	action string
}

type typeInUse struct {
	name   string
	leaves int
}

// openRoute takes names as the ports have them.
func (s *Senders) openRoute(o *bt.Opening, name, typeName string, habits nav2.Habits) goals.Route {
	r := s.routes.Take(o, s.ros, name, fmt.Sprint(typeName, habits), func(string) (*route, error) {
		full, err := s.ros.ResolveAction(name)
		if err != nil {
			return nil, err
		}
		habits.Inner, habits.Peers = beside(full, habits.Inner), beside(full, habits.Peers)
		opened, err := s.dispatcher.Open(name, typeName, habits)
		return &route{opened, s.dispatcher}, err
	})
	if r == nil {
		return goals.Route{}
	}
	s.useAs(o, use{o.Node.Tree(), r.Action}, typeName)
	return r.Route
}

// useAs refuses a second type for one action in one tree.
func (s *Senders) useAs(o *bt.Opening, u use, typeName string) {
	if s.uses[u] == nil {
		s.uses[u] = &typeInUse{name: typeName}
	}
	t := s.uses[u]
	if t.name != typeName {
		o.Failed(fmt.Errorf("the action %s is already in use as %s, so it cannot also be %s", u.action, t.name, typeName))
		return
	}
	t.leaves++
	o.OnClose(func() {
		if t.leaves--; t.leaves == 0 {
			delete(s.uses, u)
		}
	})
}

// beside puts relative names into the namespace of an action, and leaves out the action itself.
func beside(action string, names []string) (full []string) {
	for _, name := range names {
		if !strings.HasPrefix(name, "/") && !strings.HasPrefix(name, "~") {
			name = path.Join(path.Dir(action), name)
		}
		if name != action {
			full = append(full, name)
		}
	}
	return full
}
