package statefile

import (
	"cmp"
	"encoding/json"
	"errors"

	"bt_executor/internal/bt"
)

// Place is a bt.Place, or nil, in a state.
type Place struct{ *bt.Place }

// Keys are a blackboard's.
type Keys []bt.Key

type place struct {
	Keys Keys  `json:"keys,omitempty"`
	Root *node `json:"root,omitempty"`
}

type node struct {
	Index      uint32           `json:"index,omitempty"`
	Type       string           `json:"type"`
	Name       string           `json:"name"`
	Own        Digest           `json:"own"`
	Whole      Digest           `json:"whole"`
	Twin       bool             `json:"twin,omitempty"`
	Finished   uint32           `json:"finished,omitempty"`
	Past       Digest           `json:"past,omitempty"`
	Status     string           `json:"status"`
	StartsOver bool             `json:"starts_over,omitempty"`
	Memory     map[string]value `json:"memory,omitempty"`
	Keys       Keys             `json:"keys,omitempty"`
	Children   []*node          `json:"children,omitempty"`
}

type key struct {
	Name    string   `json:"name"`
	Value   value    `json:"value"`
	Over    Digest   `json:"over,omitempty"`
	Writers []Digest `json:"writers,omitempty"`
	Before  []value  `json:"before,omitempty"` // one, if the value is an answer
}

// MarshalJSON implements json.Marshaler.
func (p Place) MarshalJSON() ([]byte, error) {
	if p.Place == nil {
		return json.Marshal(nil)
	}
	return json.Marshal(place{p.Keys, nodeOf(p.Root)})
}

// UnmarshalJSON implements json.Unmarshaler.
func (p *Place) UnmarshalJSON(data []byte) error {
	var stored *place
	if err := json.Unmarshal(data, &stored); err != nil || stored == nil {
		return err
	}
	var err error
	if p.Place = (&bt.Place{Keys: stored.Keys}); stored.Root != nil {
		p.Root, err = stored.Root.place()
	}
	return err
}

func nodeOf(p *bt.NodePlace) *node {
	if p == nil {
		return nil
	}
	n := &node{
		Index: uint32(p.Index), Type: p.Type, Name: p.Name, Own: Digest(p.Own), Whole: Digest(p.Whole), Finished: uint32(p.Finished), Past: Digest(p.Past),
		Twin: p.Twin, Status: p.Status.String(), StartsOver: p.StartsOver, Keys: p.Keys, Memory: map[string]value{},
	}
	for name, v := range p.Memory {
		n.Memory[name] = value{v}
	}
	for _, child := range p.Children {
		n.Children = append(n.Children, nodeOf(child))
	}
	return n
}

func (n *node) place() (*bt.NodePlace, error) {
	if n == nil {
		return nil, errors.New("a node is missing")
	}
	status, err := bt.ParseStatus(n.Status)
	p := &bt.NodePlace{
		Index: int(n.Index), Type: n.Type, Name: n.Name, Own: bt.Digest(n.Own), Whole: bt.Digest(n.Whole), Finished: int(n.Finished), Past: bt.Digest(n.Past),
		Twin: n.Twin, Status: status, StartsOver: n.StartsOver, Keys: n.Keys,
	}
	if n.Memory != nil {
		p.Memory = map[string]bt.Value{}
	}
	for name, v := range n.Memory {
		p.Memory[name] = v.Value
	}
	for _, stored := range n.Children {
		child, childErr := stored.place()
		p.Children, err = append(p.Children, child), cmp.Or(err, childErr)
	}
	return p, err
}

// MarshalJSON implements json.Marshaler.
func (keys Keys) MarshalJSON() ([]byte, error) {
	stored := make([]key, len(keys))
	for i, k := range keys {
		if stored[i] = (key{Name: k.Name, Value: value{k.Value}, Over: Digest(k.Over)}); k.Before != nil {
			stored[i].Before = []value{{*k.Before}}
		}
		stored[i].Writers = digests[Digest](k.Writers)
	}
	return json.Marshal(stored)
}

// UnmarshalJSON implements json.Unmarshaler.
func (keys *Keys) UnmarshalJSON(data []byte) error {
	var stored []key
	err := json.Unmarshal(data, &stored)
	for _, k := range stored {
		taken := bt.Key{Name: k.Name, Value: k.Value.Value, Over: bt.Digest(k.Over), Writers: digests[bt.Digest](k.Writers)}
		if len(k.Before) > 0 {
			taken.Before = &k.Before[0].Value
		}
		*keys = append(*keys, taken)
	}
	return err
}

func digests[To, From ~uint64](from []From) (to []To) {
	for _, d := range from {
		to = append(to, To(d))
	}
	return to
}
