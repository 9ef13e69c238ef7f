package bt

import (
	"errors"
	"strconv"
	"time"
)

// Config is what a constructor gets. Pass it to [Input], [Output] and [AtLoad] to bind ports.
type Config struct {
	*Element
	// Node is the node being made. Its children are complete. The constructor may keep it.
	// Of the nodes above it, only Parent, Element and IsRoot may be asked yet.
	Node *Node
}

// Build makes a tree from checked elements, and runs the constructor of each node. It touches nothing but
// the board, so any goroutine may call it. The tree's owner then opens it; see [Config.OnOpen].
// A nil board is a new one, and a nil clock is the system's.
// The error joins an [*Error] for each node that could not be made.
func Build(id string, root *Element, board *Blackboard, clock Clock) (*Tree, error) {
	if board == nil {
		board = NewBlackboard()
	}
	if clock == nil {
		clock = ClockFunc(time.Now)
	}
	t := &Tree{clock: clock}
	t.oracle, _ = clock.(Oracle)
	b := newBuilder(t, &t.scope, root, board, 1)
	b.instance(&Instance{ID: id, Blackboard: board}, root, nil)
	if err := errors.Join(b.errs...); err != nil {
		return nil, err
	}
	t.markTwins()
	t.nodes, t.instances = t.members, b.instances
	return t, nil
}

// size counts the nodes that e expands to.
func (e *Element) size() int {
	if e.Call != nil {
		return 1 + e.Call.Root.size()
	}
	size := 1
	for _, child := range e.Children {
		size += child.size()
	}
	return size
}

// builder lays the nodes out in one block, in the order in which a tick visits them.
type builder struct {
	tree      *Tree
	scope     *scope
	firstUID  int
	guards    int // leaves with that trait, so far
	asks      int // likewise
	instances []*Instance
	nodes     []Node
	links     []*Node // what is left for slices of children
	errs      []error
}

func newBuilder(t *Tree, s *scope, root *Element, board *Blackboard, firstUID int) *builder {
	size := root.size()
	*s = scope{members: make([]*Node, 0, size), board: board, paths: map[string]bool{}}
	return &builder{tree: t, scope: s, firstUID: firstUID, nodes: make([]Node, size), links: make([]*Node, size)}
}

func (b *builder) instance(in *Instance, root *Element, parent *Node) *Node {
	b.instances = append(b.instances, in)
	in.Root = b.node(root, parent, 0, in)
	return in.Root
}

func (b *builder) node(e *Element, parent *Node, index int, in *Instance) *Node {
	s, guardsBefore, asksBefore := b.scope, b.guards, b.asks
	n := &b.nodes[len(s.members)]
	*n = Node{tree: b.tree, steady: unsteady, uid: int32(b.firstUID + len(s.members)), element: e, scope: s, parent: parent, instance: in, index: int32(index)}
	s.members = append(s.members, n)
	for _, err := range in.Blackboard.Declare(e) {
		b.errs = append(b.errs, &Error{Element: e, Err: err})
	}

	if e.Call != nil {
		n.children = b.children(1)
		inner := &Instance{ID: e.Call.ID, Path: b.uniquePath(n), Blackboard: in.Blackboard.Enter(e)}
		n.children[0] = b.instance(inner, e.Call.Root, n)
	} else {
		n.children = b.children(len(e.Children))
		for i, child := range e.Children {
			n.children[i] = b.node(child, n, i, in)
		}
	}

	n.takeDigests()
	var err error
	if e.Defect != nil {
		n.behavior = Func(func(n *Node) Status { n.Abort(e.Defect); return Failure })
	} else if n.behavior, err = e.Spec.New(&Config{e, n}); err != nil {
		b.errs = append(b.errs, &Error{Element: e, Err: err})
	}
	if b.guards > guardsBefore && err == nil {
		n.behavior = &holdable{Behavior: n.behavior}
	}
	if e.Spec.Guard {
		b.guards++
	}
	if e.Guards != nil {
		n.behavior = guard(n, e.Guards)
	}
	if e.Asks() {
		b.asks++
	}
	if b.asks > asksBefore && n.rechecks() {
		n.behavior = &rechecked{Behavior: n.behavior}
	}
	return n
}

func (b *builder) children(count int) []*Node {
	children := b.links[:count:count]
	b.links = b.links[count:]
	return children
}

// uniquePath is needed for format 3, where two SubTree nodes may share a name.
func (b *builder) uniquePath(n *Node) string {
	path := n.Path()
	for b.scope.paths[path] || b.tree.paths[path] {
		path += "::" + strconv.Itoa(n.UID())
	}
	b.scope.paths[path] = true
	return path
}
