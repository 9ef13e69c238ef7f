// Package params holds a node's declared parameters and serves them to `ros2 param`.
// It may import ros and rosmsg.
package params

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// maxParameters bounds what clients can add to families.
const maxParameters = 10_000

// Override is a value from the command line or a parameter file.
type Override struct {
	Name   string
	Value  any
	Origin string // "params.yaml:12" or "-p"
	// Spelling is a number, or the items of an array, as written. It may be nil.
	Spelling any
}

// Hook ties a parameter, or a family, to what it controls. Either function may be
// nil. They get the full name, and a nil value for a member that is deleted.
type Hook struct {
	// Check may refuse a value with a reason. It must change nothing, since an
	// atomic request can still fail on another parameter.
	Check func(name string, value any) error
	// Changed hears of each value that was stored, even one equal to the last.
	Changed func(name string, value any)
}

// Set is a node's parameters. It needs no node until Serve, and is used on the node's loop after that.
type Set struct {
	decls     []Decl
	hooks     map[string]Hook // by Decl.Name
	values    map[string]any
	spellings map[string]any
	announce  func([]change) // nil until Serve
}

// change is a checked assignment.
type change struct {
	name       string
	old, value any
	hook       Hook
	spelling   any
}

// New declares parameters. It panics on a declaration that contradicts itself or another.
func New(decls ...Decl) *Set {
	s := &Set{hooks: map[string]Hook{}, values: map[string]any{}, spellings: map[string]any{}}
	for _, d := range decls {
		value, err := d.accept(d.Default)
		if _, taken := s.find(d.Name); taken {
			err = errors.New("is declared twice")
		}
		if err != nil {
			panic(fmt.Sprintf("params: %s %v", d.Name, err))
		}
		s.decls = append(s.decls, d)
		if !d.Family {
			s.values[d.Name] = value
		}
	}
	return s
}

// Decls lists the declarations in the order that they were made.
func (s *Set) Decls() []Decl { return slices.Clone(s.decls) }

// Hook sets the hook of a declared parameter or family, for changes from now on.
func (s *Set) Hook(name string, hook Hook) {
	if !slices.ContainsFunc(s.decls, func(d Decl) bool { return d.Name == name }) {
		panic("params: " + name + " is not declared")
	}
	s.hooks[name] = hook
}

// Apply stores overrides, read-only parameters included. One that names no parameter gives a warning,
// since a file may serve many nodes, unless it is nearly a parameter's name. The error lists every value refused.
func (s *Set) Apply(overrides []Override) (warnings []string, err error) {
	var errs []error
	for _, o := range overrides {
		d, ok := s.find(o.Name)
		if !ok {
			if unknown := s.unknown(o.Name); s.misspelt(o.Name) {
				errs = append(errs, fmt.Errorf("%s: %w", o.Origin, unknown))
			} else {
				warnings = append(warnings, fmt.Sprintf("%s: ignored: %v", o.Origin, unknown))
			}
			continue
		}
		c, err := s.check(d, o.Name, o.Value)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", o.Origin, err))
			continue
		}
		c.spelling = o.Spelling
		s.commit([]change{c})
	}
	return warnings, errors.Join(errs...)
}

// Put changes a parameter as `ros2 param set` would. A nil value deletes a family's member.
func (s *Set) Put(name string, value any) error {
	return s.putAll([]Override{{Name: name, Value: value}})
}

// Get returns a parameter's value, or nil if there is no such parameter.
func (s *Set) Get(name string) any { return s.values[name] }

// AsWritten is Get, except that it returns the Spelling of an override that still stands.
func (s *Set) AsWritten(name string) any {
	if spelling, ok := s.spellings[name]; ok {
		return spelling
	}
	return s.values[name]
}

// Bool returns a declared Bool. Like Int, Float and Text, it panics for any other name.
func (s *Set) Bool(name string) bool { return s.values[name].(bool) }

// Int returns a declared Integer.
func (s *Set) Int(name string) int64 { return s.values[name].(int64) }

// Float returns a declared Double.
func (s *Set) Float(name string) float64 { return s.values[name].(float64) }

// Text returns a declared String.
func (s *Set) Text(name string) string { return s.values[name].(string) }

// Keys lists a family's members, sorted, without the family's name and dot.
func (s *Set) Keys(family string) []string {
	var keys []string
	for _, name := range s.names() {
		if key, ok := strings.CutPrefix(name, family+"."); ok {
			keys = append(keys, key)
		}
	}
	return keys
}

func (s *Set) names() []string { return slices.Sorted(maps.Keys(s.values)) }

func (s *Set) find(name string) (Decl, bool) {
	var family Decl
	for _, d := range s.decls {
		if !d.Family && d.Name == name {
			return d, true
		}
		if key, ok := strings.CutPrefix(name, d.Name+"."); d.Family && ok && key != "" {
			family = d
		}
	}
	return family, family.Family
}

// putAll makes all the assignments or none.
func (s *Set) putAll(assignments []Override) error {
	var changes []change
	for _, a := range assignments {
		d, ok := s.find(a.Name)
		if !ok {
			return s.unknown(a.Name)
		}
		if d.ReadOnly {
			// Its own value is let through, so that a dump can be loaded again.
			if value, err := d.accept(a.Value); err != nil || !reflect.DeepEqual(value, s.values[a.Name]) {
				return fmt.Errorf("%s is read-only: set it when the node starts, with -p or a parameter file", a.Name)
			}
			continue
		}
		c, err := s.check(d, a.Name, a.Value)
		if err != nil {
			return err
		}
		changes = append(changes, c)
		if c.old == nil && len(s.values)+len(changes) > maxParameters {
			return fmt.Errorf("a node holds at most %d parameters: delete some before adding %.80q", maxParameters, a.Name)
		}
	}
	s.commit(changes)
	return nil
}

func (s *Set) check(d Decl, name string, value any) (change, error) {
	value, err := d.accept(value)
	if err != nil {
		return change{}, fmt.Errorf("%s %w", name, err)
	}
	c := change{name: name, old: s.values[name], value: value, hook: s.hooks[d.Name]}
	if c.old == nil && value == nil {
		return change{}, fmt.Errorf("%s is not set, so it cannot be deleted", name)
	}
	if c.hook.Check != nil {
		if err := c.hook.Check(name, value); err != nil {
			return change{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	return c, nil
}

// commit stores every value before any hook hears of one.
func (s *Set) commit(changes []change) {
	for _, c := range changes {
		if delete(s.spellings, c.name); c.spelling != nil {
			s.spellings[c.name] = c.spelling
		}
		if c.value == nil {
			delete(s.values, c.name)
		} else {
			s.values[c.name] = c.value
		}
	}
	if s.announce != nil && len(changes) > 0 {
		s.announce(changes)
	}
	for _, c := range changes {
		if c.hook.Changed != nil {
			c.hook.Changed(c.name, c.value)
		}
	}
}
