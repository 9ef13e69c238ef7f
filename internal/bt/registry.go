package bt

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Registry holds the node types that a tree may use. The zero Registry is empty and ready;
// builtin.Registry returns one with the standard types.
type Registry struct {
	specs map[string]*Spec

	// Unknown, if set, is asked for a stand-in when a file uses a type that is not registered. kind is KindControl
	// for a node with children, and otherwise what the file says the leaf is, or KindAction if it does not say.
	// A stand-in that should take any attribute declares the port "*".
	Unknown func(name string, kind Kind) (standIn Spec, ok bool)
	// Faked, if set, reports whether the nodes of this name or type will not do their own work. Unknown is then also
	// asked for one that does not fit the registered type of its name, and for a call of a tree that is not there.
	Faked func(name string) bool
}

// Add registers new types. It refuses those whose name is taken or whose declaration is faulty.
func (r *Registry) Add(specs ...Spec) error {
	var errs []error
	for _, s := range specs {
		if _, taken := r.specs[s.Name]; taken {
			errs = append(errs, fmt.Errorf("there is already a node type called %s", s.Name))
		} else if err := s.validate(); err != nil {
			errs = append(errs, err)
		} else {
			r.Replace(s)
		}
	}
	return errors.Join(errs...)
}

// Replace registers a type whether or not its name is taken.
// Files that were loaded before keep the old one.
func (r *Registry) Replace(s Spec) {
	if r.specs == nil {
		r.specs = map[string]*Spec{}
	}
	_, taken := r.specs[s.Name]
	if r.specs[s.Name] = &s; taken {
		r.detachAliases(s.Name)
	}
}

// detachAliases makes the aliases of a replaced type stand alone, since they still do what the old one did.
func (r *Registry) detachAliases(name string) {
	for _, alias := range r.specs {
		if alias.AliasOf == name {
			alone := *alias // a clone of the registry may share it
			alone.AliasOf = ""
			r.specs[alias.Name] = &alone
		}
	}
}

// Lookup returns the type of that name, or nil. The Spec must not be changed.
func (r *Registry) Lookup(name string) *Spec { return r.specs[name] }

// Specs returns every type, sorted by name.
func (r *Registry) Specs() []*Spec {
	return slices.SortedFunc(maps.Values(r.specs), func(a, b *Spec) int { return cmp.Compare(a.Name, b.Name) })
}

// Clone returns a registry that can be changed without changing r.
func (r *Registry) Clone() *Registry {
	return &Registry{specs: maps.Clone(r.specs), Unknown: r.Unknown, Faked: r.Faked}
}

func (s *Spec) validate() error {
	if s.Name == "" || s.New == nil {
		return fmt.Errorf("node type %q needs a name and a constructor", s.Name)
	}
	for i := range s.Ports {
		switch p := &s.Ports[i]; {
		case p.Name == "" || p.Name == "name" || p.Name == "ID" || p.Name[0] == '_':
			return fmt.Errorf("%s cannot have a port called %q: name, ID and names that start with _ are reserved", s.Name, p.Name)
		case s.Port(p.Name) != p:
			return fmt.Errorf("%s declares the port %q twice", s.Name, p.Name)
		}
	}
	return nil
}
