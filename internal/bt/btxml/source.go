package btxml

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/xmlread"
)

// source is one parsed file.
type source struct {
	path     string
	id       string             // see identity
	root     *xmlread.Element   // nil if the file has no <root>
	top      []*xmlread.Element // what is in <root>, or in the file if it has none
	includer *source
	format   bt.Format
	mixed    bool // it uses both formats, which has been reported
}

func (s *source) at(x *xmlread.Element) place { return place{s.path, x.Line} }

// parse returns the elements at the top of a file, or nil if it is not XML, or is past a limit.
func (l *loader) parse(path string, data []byte) []*xmlread.Element {
	top, err := xmlread.Read(data)
	if err != nil {
		at, message := place{file: path}, err.Error()
		if e, ok := errors.AsType[*xmlread.Error](err); ok {
			at.line, message = e.Line, e.Msg
		}
		l.errorf(at, "%s", message)
		return nil
	}
	if !l.checkXML(path, top) {
		return nil
	}
	return top
}

// open takes a file that has been parsed, and opens those that it includes. It returns nil if top is nil.
func (l *loader) open(path string, top []*xmlread.Element, includer *source) *source {
	l.doc.files = append(l.doc.files, path)
	id := identity(path)
	if l.opened[id] = true; top == nil {
		return nil
	}
	s := &source{path: path, id: id, top: top, includer: includer}
	if first := s.top[0]; first.Tag == "root" {
		for _, extra := range s.top[1:] {
			l.warnf(s.at(extra), "<%s> stands after </root>, and is ignored", extra.Tag)
		}
		s.root, s.top = first, first.Children
	}
	l.decideFormat(s)
	for _, x := range s.top {
		if x.Tag != "include" || l.items > MaxItems {
			continue
		}
		if err := l.include(s, x); err != nil {
			l.partial = true
			l.errorf(s.at(x), "%v", err)
		}
	}
	l.sources = append(l.sources, s)
	return s
}

// include opens the file that an <include> names, unless it is open already.
func (l *loader) include(s *source, x *xmlread.Element) error {
	path, err := l.includePath(s.path, x)
	if err != nil {
		return err
	}
	id := identity(path)
	if l.opened[id] {
		return includeCycle(s, path)
	}
	if m := l.members[id]; m != nil {
		l.partial = l.open(m.path, m.top, s) == nil || l.partial
		return nil
	}
	if len(l.doc.files) >= MaxFiles {
		return fmt.Errorf("more than %d files are included, which is the limit", MaxFiles)
	}
	if l.bytes <= MaxBytes {
		data, err := l.ReadFile(path)
		if err != nil {
			return fmt.Errorf("cannot include %s: %w", path, cause(err))
		}
		if l.bytes += len(data); l.bytes <= MaxBytes {
			l.partial = l.open(path, l.parse(path, data), s) == nil || l.partial
			return nil
		}
	}
	return fmt.Errorf("with %s, the files together are larger than the limit of %d MiB", path, MaxBytes>>20)
}

// includeCycle returns an error if s is, or is included by, the file at path.
func includeCycle(s *source, path string) error {
	chain, id := []string{path}, identity(path)
	for ; s != nil; s = s.includer {
		chain = append(chain, s.path)
		if s.id == id {
			slices.Reverse(chain)
			return fmt.Errorf("the files include each other: %s", strings.Join(chain, " -> "))
		}
	}
	return nil
}

func (l *loader) includePath(includer string, x *xmlread.Element) (string, error) {
	path, _ := x.Attr("path")
	if path == "" {
		return "", errors.New(`<include> needs a path, as in <include path="dock.xml"/>`)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path), nil
	}
	dir := filepath.Dir(includer)
	if pkg, ok := x.Attr("ros_pkg"); ok {
		var err error
		if dir, err = l.PackageDir(pkg); err != nil {
			return "", fmt.Errorf("cannot include %s: %w", path, err)
		}
	}
	return filepath.Join(dir, path), nil
}

// identity is the same for all the paths that lead to one file.
func identity(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// cause drops the path from an error of the file system, as the message has it already.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}

// readFromDisk stops just past the size limit, so that a huge or endless file is refused quickly.
func readFromDisk(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, MaxBytes+1))
}

// ShareDir finds a ROS package's share directory on AMENT_PREFIX_PATH.
func ShareDir(pkg string) (string, error) {
	for _, prefix := range filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH")) {
		dir := filepath.Join(prefix, "share", pkg)
		if info, err := os.Stat(dir); pkg != "" && err == nil && info.IsDir() {
			return dir, nil
		}
	}
	return "", fmt.Errorf("the ROS package %q is not on AMENT_PREFIX_PATH; source the workspace that holds it", pkg)
}
