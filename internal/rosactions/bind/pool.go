package bind

import (
	"io"

	"bt_executor/internal/bt"
	"bt_executor/internal/ros"
)

// Pool shares endpoints among leaves, and closes each when the last tree that uses it is closed.
type Pool[T io.Closer] struct {
	Open map[string]T // by resolved name and kind

	shares map[string]*share
}

type share struct {
	users   int
	release func()
}

// Take returns the endpoint that has a name and is of a kind, such as a type. It opens one if there is none.
func (p *Pool[T]) Take(o *bt.Opening, node *ros.Node, name, kind string, open func(resolved string) (T, error)) (none T) {
	resolved, err := node.Resolve(name)
	if o.Failed(err) {
		return none
	}
	if p.Open == nil {
		p.Open, p.shares = map[string]T{}, map[string]*share{}
	}
	key := resolved + " " + kind
	if p.shares[key] == nil {
		endpoint, err := open(resolved)
		if o.Failed(err) {
			return none
		}
		p.Open[key], p.shares[key] = endpoint, p.newShare(key)
	}
	p.shares[key].users++
	o.OnClose(p.shares[key].release)
	return p.Open[key]
}

func (p *Pool[T]) newShare(key string) *share {
	s := &share{}
	s.release = func() {
		if s.users--; s.users == 0 {
			_ = p.Open[key].Close() // the tree is gone, and nothing more can be done for its endpoint
			delete(p.Open, key)
			delete(p.shares, key)
		}
	}
	return s
}
