// Package btxml reads tree files in the formats of BehaviorTree.CPP 3.8 and 4.10, and checks them.
//
// [LoadFile] and [Load] report every problem at once and run no node's constructor, so they
// are all that validation needs. [Document.Instantiate] then builds a tree, as often as wanted.
// docs/trees.md describes the formats, the limits and the warnings.
//
// Of the project it imports only bt and the packages under it.
package btxml

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/builtin"
	"bt_executor/internal/spelling"
)

// Options says how to read a file. The zero value reads from disk and knows only the built-in nodes.
type Options struct {
	// Registry holds the node types. nil means builtin.Registry().
	Registry *bt.Registry
	// MainTree is the ID of the tree that is meant to run, if the file's own choice is not wanted.
	MainTree string
	// Supplied names the root keys that are written from outside the tree, such as by parameters.
	Supplied []string

	// ReadFile reads the file and its includes. nil means the disk.
	// For embedded files, pass the ReadFile method of the embed.FS.
	ReadFile func(path string) ([]byte, error)
	// PackageDir finds the share directory that ros_pkg names. nil searches AMENT_PREFIX_PATH.
	PackageDir func(name string) (string, error)

	// AllowUnknown makes a node of an unknown type a warning. Ticking such a node is an error.
	AllowUnknown bool
	// Lenient makes a warning of each error that BehaviorTree.CPP raises only when it ticks the node,
	// and raises it then.
	Lenient bool
	// AllowBroken makes a warning of each error that the main tree does not depend on.
	// [Document.Root] still refuses a tree that has such an error, or calls one that has.
	AllowBroken bool
	// Format is the format of a file that does not state its own. Zero means to tell from its contents.
	Format bt.Format
}

// Document is a file, or the files of a folder, with everything that they include.
type Document struct {
	name   string
	folder bool
	format bt.Format
	files  []string
	trees  map[string]*tree
	order  []*tree
	main   string
	err    error
}

// LoadFile reads and checks a file, or a folder on disk. The Document is never nil, but if the diagnostics hold an
// error it cannot be instantiated.
func LoadFile(path string, opts Options) (*Document, Diagnostics) {
	l := newLoader(path, opts)
	if opts.ReadFile == nil && isFolder(path) {
		return l.loadFolder(path)
	}
	data, err := l.ReadFile(path)
	if err != nil {
		l.errorf(place{file: path}, "cannot read the file: %v", cause(err))
		return l.doc, l.finish()
	}
	return l.load(path, data)
}

// Load is LoadFile for bytes that have been read already.
// name stands for the file in messages, and includes are found relative to it.
func Load(name string, data []byte, opts Options) (*Document, Diagnostics) {
	return newLoader(name, opts).load(name, data)
}

// TreeIDs returns the ID of every tree, in the order of the files. A bare fragment is called Main.
func (d *Document) TreeIDs() []string {
	ids := make([]string, len(d.order))
	for i, t := range d.order {
		ids[i] = t.id
	}
	return ids
}

// MainTree returns the ID of the tree to run: Options.MainTree, or main_tree_to_execute,
// or the only tree that no other calls. It is "" if none of these decides.
func (d *Document) MainTree() string { return d.main }

// Format returns the format of the top file. A folder has none.
func (d *Document) Format() bt.Format { return d.format }

// IsFolder reports whether it was read from a folder.
func (d *Document) IsFolder() bool { return d.folder }

// Files returns the path of each file, before those that it includes.
func (d *Document) Files() []string { return d.files }

// Instantiate builds the tree with that ID, or the main tree if id is "". board is its root
// blackboard and clock its clock; see [bt.Build]. The error is a [Diagnostics].
func (d *Document) Instantiate(id string, board *bt.Blackboard, clock bt.Clock) (*bt.Tree, error) {
	id = cmp.Or(id, d.main)
	root, err := d.Root(id)
	if err != nil {
		return nil, err
	}
	built, err := bt.Build(id, root, board, clock)
	if err != nil {
		return nil, buildDiagnostics(err)
	}
	return built, nil
}

// Root returns the top element of the tree with that ID. The error is a [Diagnostics].
func (d *Document) Root(id string) (*bt.Element, error) {
	if d.err != nil {
		return nil, d.err
	}
	if d.trees[id] == nil {
		return nil, Diagnostics{{File: d.name, Severity: Error, Message: d.noSuchTree(id)}}
	}
	if errs := d.errorsOf(d.trees[id]); len(errs) > 0 {
		return nil, errs
	}
	return d.trees[id].root, nil
}

// ToPrepare returns the elements, of every tree without an error, whose type has a [bt.Spec.Prepare]. The document must have no error.
func (d *Document) ToPrepare() (elements []*bt.Element) {
	var visit func(e *bt.Element)
	visit = func(e *bt.Element) {
		if e.Spec.Prepare != nil {
			elements = append(elements, e)
		}
		for _, child := range e.Children {
			visit(child)
		}
	}
	for _, t := range d.order {
		if len(t.errors) == 0 {
			visit(t.root)
		}
	}
	return elements
}

func (d *Document) noSuchTree(id string) string {
	ids := d.TreeIDs()
	const most = 20
	list := strings.Join(ids[:min(len(ids), most)], ", ")
	if len(ids) > most {
		list += ", ..."
	}
	switch {
	case len(ids) == 0:
		return "there is no <BehaviorTree> to run"
	case id == "" && d.folder:
		return fmt.Sprintf("it is not clear which of the folder's trees to run (%s); name one in the parameter main_tree", list)
	case id == "":
		return fmt.Sprintf("it is not clear which tree to run (%s); name one in main_tree_to_execute on <root>", list)
	}
	return fmt.Sprintf("there is no tree %q%s", id, cmp.Or(spelling.DidYouMean(id, ids), "; the trees are "+list))
}

func buildDiagnostics(joined error) Diagnostics {
	var ds Diagnostics
	for _, err := range joined.(interface{ Unwrap() []error }).Unwrap() {
		if e, ok := errors.AsType[*bt.Error](err); ok {
			ds = append(ds, Diagnostic{e.Element.File, e.Element.Line, Error, clip(e.Element.Name + ": " + e.Err.Error())})
		}
	}
	if ds = ds.tidy(); len(ds) > MaxDiagnostics {
		ds = ds[:MaxDiagnostics+1]
		ds[MaxDiagnostics].Message = tooMany(Error)
	}
	return ds
}

// loader is the state of one call to Load.
type loader struct {
	Options
	doc      *Document
	problems Diagnostics
	errors   int
	blamed   *tree // that an error now belongs to; nil if it is one of the whole document

	sources  []*source          // each after those that it includes
	opened   map[string]bool    // by identity
	members  map[string]*member // of a folder, by identity
	unread   Diagnostics        // why members could not be parsed
	linked   []*tree            // each after those that it calls
	partial  bool               // an include failed, so a tree that seems to be missing may be in it
	models   map[string]*model
	standIns map[standInKey]*bt.Spec
	names    []string // of all node types, for suggestions

	// What has been used of each limit.
	bytes, items, resources, work int
	weight, comparisons           int64
	overweight                    bool
}

// place is where a problem is.
type place struct {
	file string
	line int
}

func placeOf(e *bt.Element) place { return place{e.File, e.Line} }

func newLoader(name string, opts Options) *loader {
	if opts.Registry == nil {
		opts.Registry = builtin.Registry()
	}
	if opts.ReadFile == nil {
		opts.ReadFile = readFromDisk
	}
	if opts.PackageDir == nil {
		opts.PackageDir = ShareDir
	}
	return &loader{
		Options:  opts,
		doc:      &Document{name: name, trees: map[string]*tree{}},
		opened:   map[string]bool{},
		models:   map[string]*model{},
		standIns: map[standInKey]*bt.Spec{},
	}
}

func (l *loader) load(name string, data []byte) (*Document, Diagnostics) {
	l.bytes = len(data)
	if top := l.open(name, l.parse(name, data), nil); top != nil {
		l.doc.format = top.format
		l.check(top)
	}
	return l.doc, l.finish()
}

// check reads the trees of the files that are open. tops are those that no other includes.
func (l *loader) check(tops ...*source) {
	for _, s := range l.sources {
		l.collect(s)
	}
	for _, t := range l.doc.order {
		if l.blame(t, func() { l.readTree(t) }); l.overweight {
			return
		}
	}
	l.chooseMain(tops)
	if l.link() && !l.partial {
		l.lint()
		l.followValues()
	}
}

func (l *loader) finish() Diagnostics {
	if l.AllowBroken {
		l.spareMain()
	}
	problems := l.problems.tidy()
	l.doc.err = problems.Err()
	return problems
}

func (l *loader) errorf(at place, format string, args ...any) {
	l.report(at, Error, fmt.Sprintf(format, args...))
}

func (l *loader) warnf(at place, format string, args ...any) {
	l.report(at, Warning, fmt.Sprintf(format, args...))
}

// report keeps the first MaxDiagnostics of each severity, and then says that there are more.
func (l *loader) report(at place, s Severity, message string) {
	if l.hasEnough(s) {
		return
	}
	if l.count(s) == MaxDiagnostics {
		message = tooMany(s)
	}
	d := Diagnostic{at.file, at.line, s, clip(message)}
	if l.problems = append(l.problems, d); s != Error {
		return
	}
	if l.errors++; l.blamed != nil {
		l.blamed.errors = append(l.blamed.errors, d)
	}
}

func (l *loader) count(s Severity) int {
	if s == Error {
		return l.errors
	}
	return len(l.problems) - l.errors
}

// hasEnough reports whether further problems of a severity would be dropped.
func (l *loader) hasEnough(s Severity) bool { return l.count(s) > MaxDiagnostics }

// suggest is DidYouMean, unless there are so many problems that nobody will read it, or so many names that nobody will wait for it.
func (l *loader) suggest(name string, candidates func() []string) string {
	if len(l.problems) >= MaxDiagnostics || l.comparisons > maxComparisons {
		return ""
	}
	names, length := candidates(), int64(min(len(name), MaxName)+8) // even the shortest take time
	l.comparisons += int64(len(names)) * length * length
	return spelling.DidYouMean(name, names)
}

func (l *loader) typeNames() []string {
	if l.names == nil {
		for _, spec := range l.Registry.Specs() {
			l.names = append(l.names, spec.Name)
		}
		l.names = append(l.names, "root", "BehaviorTree")
	}
	return l.names
}
