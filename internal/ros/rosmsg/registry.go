package rosmsg

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"bt_executor/internal/spelling"
)

// Registry finds types by name. It reads a definition when it is first needed
// and keeps it. It is safe for concurrent use.
//
// A name is pkg/msg/T, pkg/srv/T or pkg/action/T, or pkg/T for short. Parts
// have their ROS names, such as pkg/srv/T_Request and pkg/action/T_SendGoal.
type Registry struct {
	sources []source
	// releases read the embedded definitions as each release has them. They have none of their own.
	releases []*Registry

	mu       sync.Mutex
	defined  map[string]string
	loaded   map[string]bool
	loading  []string // the definitions being read, outermost first
	messages map[string]*Type
	services map[string]*Service
	actions  map[string]*Action
}

// NewRegistry looks in share/<pkg>/{msg,srv,action}/ under each prefix in
// turn, and then in the embedded definitions.
func NewRegistry(prefixes []string) *Registry {
	installed, defined := sourcesFor(prefixes), map[string]string{}
	r := newRegistry(defined, installed, releases[0])
	var newestFirst []source
	for _, release := range releases {
		newestFirst = append([]source{release}, newestFirst...)
		r.releases = append(r.releases, newRegistry(defined, installed, newestFirst...))
	}
	return r
}

func newRegistry(defined map[string]string, installed []source, embedded ...source) *Registry {
	return &Registry{
		sources:  slices.Concat(installed, embedded),
		defined:  defined,
		loaded:   map[string]bool{},
		messages: map[string]*Type{},
		services: map[string]*Service{},
		actions:  map[string]*Action{},
	}
}

// FromEnv returns a new registry of the prefixes in AMENT_PREFIX_PATH.
func FromEnv() *Registry { return NewRegistry(filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH"))) }

// EmbeddedFirst is FromEnv, but takes from there only the types that are not embedded.
func EmbeddedFirst() *Registry {
	r := FromEnv()
	installed := slices.Clone(r.sources[:len(r.sources)-1])
	for _, each := range append(r.releases, r) {
		each.sources = slices.Concat(each.sources[len(installed):], installed)
	}
	return r
}

// Release returns the registry in which each type has only the nth of its Layouts, or else its last.
func (r *Registry) Release(n int) *Registry { return r.releases[n] }

var embedded = NewRegistry(nil)

// Embedded returns the process's one registry of the embedded definitions alone.
func Embedded() *Registry { return embedded }

// Message returns a message type, or a part of a service or action.
func (r *Registry) Message(name string) (*Type, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return find(r, r.messages, name, msgFolder)
}

// Service returns a service type, or an action's _SendGoal or _GetResult.
func (r *Registry) Service(name string) (*Service, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return find(r, r.services, name, srvFolder)
}

// Action returns an action type.
func (r *Registry) Action(name string) (*Action, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return find(r, r.actions, name, actionFolder)
}

// Define adds a definition, which comes before any file of that name. A short
// name means a message. The syntax is checked now and references on first use,
// so definitions may come in any order. A type in use cannot be changed.
func (r *Registry) Define(name, text string) error {
	n, ok := parseName(name, msgFolder)
	if !ok || n.suffix != "" {
		return mismatch("a name such as pkg/msg/Type, pkg/srv/Type or pkg/action/Type", name)
	}
	if _, err := parseDefinition(n.file(), text, len(sectionSuffixes[n.folder])); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if old, ok := r.defined[n.definition()]; r.loaded[n.definition()] && (!ok || old != text) {
		return fmt.Errorf("%s is already in use and cannot be redefined", n)
	}
	r.defined[n.definition()] = text
	return nil
}

var folderNouns = map[string]string{msgFolder: "a message", srvFolder: "a service", actionFolder: "an action"}

func find[T any](r *Registry, cache map[string]*T, name, folder string) (*T, error) {
	if t := cache[name]; t != nil {
		return t, nil
	}
	n, ok := parseName(name, folder)
	if !ok {
		return nil, fmt.Errorf("%s is not a type name such as pkg/%s/Type%s", quote(name), folder, r.suggest(name, folder))
	}
	err := r.load(n)
	if errors.Is(err, errNoDefinition) {
		return nil, r.unknown(name, n, folder)
	} else if err != nil {
		return nil, err
	}
	if t := cache[n.String()]; t != nil {
		return t, nil
	}
	if n.suffix == "" {
		return nil, fmt.Errorf("%s is %s, not %s", n, folderNouns[n.folder], folderNouns[folder])
	}
	parts := slices.DeleteFunc(slices.Sorted(maps.Keys(cache)), func(s string) bool {
		return !strings.HasPrefix(s, n.definition()+"_")
	})
	return nil, fmt.Errorf("%s is not %s%s", quote(n.String()), folderNouns[folder], spelling.DidYouMean(n.String(), parts))
}

var errNoDefinition = errors.New("no definition")

// load reads n's file, and those that it refers to, into the caches.
func (r *Registry) load(n typeName) error {
	name := n.definition()
	switch i := slices.Index(r.loading, name); {
	case r.loaded[name]:
		return nil
	case i >= 0:
		return fmt.Errorf("%s contains itself: %s -> %s", name, strings.Join(r.loading[i:], " -> "), name)
	case len(r.loading) > maxDepth:
		return errTooDeep
	}
	origin, text, err := r.read(n)
	if err != nil {
		return err
	}
	suffixes := sectionSuffixes[n.folder]
	sections, err := parseDefinition(origin, text, len(suffixes))
	if err != nil {
		return err
	}
	r.loading = append(r.loading, name)
	defer func() { r.loading = r.loading[:len(r.loading)-1] }()
	types := make([]*Type, len(sections))
	for i, s := range sections {
		types[i], s.typ.Name = s.typ, name+suffixes[i]
		if err := r.link(s, n.pkg, origin); err != nil {
			return err
		}
	}
	switch n.folder {
	case msgFolder:
		r.messages[name] = types[0]
	case srvFolder:
		r.addService(name, types[0], types[1])
	case actionFolder:
		if err := r.addAction(name, types[0], types[1], types[2]); err != nil {
			return fmt.Errorf("%s: %w", origin, err)
		}
	}
	r.loaded[name] = true
	return r.addLayouts(n, origin)
}

func (r *Registry) read(n typeName) (origin, text string, err error) {
	if text, ok := r.defined[n.definition()]; ok {
		return n.file(), text, nil
	}
	for _, s := range r.sources {
		if origin, text, err = s.read(n.file()); !errors.Is(err, fs.ErrNotExist) {
			return origin, text, err
		}
	}
	return "", "", errNoDefinition
}

// link resolves a section's references, in which a bare name belongs to pkg.
func (r *Registry) link(s *section, pkg, origin string) error {
	for _, ref := range s.refs {
		name := ref.name
		if !strings.Contains(name, "/") {
			name = pkg + "/" + name
		}
		t, err := find(r, r.messages, name, msgFolder)
		if err != nil {
			return fmt.Errorf("%s:%d: %w", origin, ref.line, err)
		}
		if ref.field.Type = t; ref.field.elem != nil {
			ref.field.elem.Type = t
		}
	}
	if err := s.typ.measure(); err != nil {
		return fmt.Errorf("%s: %w", origin, err)
	}
	return nil
}

func (r *Registry) addService(name string, request, response *Type) *Service {
	r.messages[request.Name], r.messages[response.Name] = request, response
	r.services[name] = &Service{name, request, response}
	return r.services[name]
}

// addAction derives the types that ROS wraps around an action's three sections.
func (r *Registry) addAction(name string, goal, result, feedback *Type) error {
	id, idErr := find(r, r.messages, "unique_identifier_msgs/msg/UUID", msgFolder)
	stamp, stampErr := find(r, r.messages, timeType, msgFolder)
	err := errors.Join(idErr, stampErr)
	if err != nil {
		return err
	}
	nested := func(name string, t *Type) *Field { return &Field{Name: name, Kind: KindMessage, Type: t} }
	wrap := func(suffix string, fields ...*Field) *Type {
		t := &Type{Name: name + suffix, Fields: fields}
		for _, f := range fields {
			f.owner = t
		}
		err = errors.Join(err, t.measure())
		return t
	}
	goalRequest := wrap("_SendGoal_Request", nested("goal_id", id), nested("goal", goal))
	goalResponse := wrap("_SendGoal_Response", &Field{Name: "accepted", Kind: KindBool}, nested("stamp", stamp))
	resultRequest := wrap("_GetResult_Request", nested("goal_id", id))
	resultResponse := wrap("_GetResult_Response", &Field{Name: "status", Kind: KindInt8}, nested("result", result))
	feedbackMessage := wrap("_FeedbackMessage", nested("goal_id", id), nested("feedback", feedback))
	if err != nil {
		return err
	}
	for _, t := range []*Type{goal, result, feedback, feedbackMessage} {
		r.messages[t.Name] = t
	}
	r.actions[name] = &Action{
		Name: name, Goal: goal, Result: result, Feedback: feedback,
		SendGoal:        r.addService(name+"_SendGoal", goalRequest, goalResponse),
		GetResult:       r.addService(name+"_GetResult", resultRequest, resultResponse),
		FeedbackMessage: feedbackMessage,
	}
	return nil
}
