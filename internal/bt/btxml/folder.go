package btxml

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bt_executor/internal/bt/xmlread"
)

// member is a file of a folder.
type member struct {
	path, id string
	top      []*xmlread.Element
	included bool // by another member
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// loadFolder reads the tree files in a folder, and in those under it, as one document.
func (l *loader) loadFolder(folder string) (*Document, Diagnostics) {
	l.doc.folder = true
	members, err := l.readMembers(folder)
	if err != nil {
		l.errorf(place{file: folder}, "%v", err)
		return l.doc, l.finish()
	}
	// A file that another includes is left to that one, whose format it may take. Only those of a cycle remain.
	var tops []*source
	for _, included := range []bool{false, true} {
		for _, m := range members {
			if m.included == included && !l.opened[m.id] {
				tops = append(tops, l.open(m.path, m.top, nil))
			}
		}
	}
	l.check(tops...)
	return l.doc, l.finish()
}

// readMembers parses the files that hold trees or models.
func (l *loader) readMembers(folder string) (members []*member, _ error) {
	paths, err := xmlFilesIn(folder)
	if err != nil {
		return nil, err
	}
	l.members = map[string]*member{}
	for _, path := range paths {
		m, before := &member{path: path, id: identity(path)}, len(l.problems)
		if l.members[m.id] != nil {
			continue
		}
		if data, err := l.ReadFile(path); err != nil {
			l.errorf(place{file: path}, "cannot read the file: %v", cause(err))
		} else if l.bytes += len(data); l.bytes > MaxBytes {
			return nil, fmt.Errorf("with %s, the files together are larger than the limit of %d MiB", path, MaxBytes>>20)
		} else if m.top = l.parse(path, data); l.items > MaxItems {
			return nil, fmt.Errorf("the files after %s are not read", path)
		}
		l.unread = append(l.unread, l.problems[before:]...)
		if l.holdsTrees(m.top) {
			l.members[m.id], members = m, append(members, m)
		}
	}
	if len(members) == 0 && len(l.unread) == 0 {
		return nil, fmt.Errorf("the folder has no tree file; the name of one ends in %s", strings.Join(treeEndings, " or "))
	}
	for _, m := range members {
		l.markIncludes(m)
	}
	return members, nil
}

func (l *loader) markIncludes(m *member) {
	for _, x := range slices.Concat(m.top, m.top[0].Children) {
		if x.Tag != "include" {
			continue
		}
		if path, err := l.includePath(m.path, x); err == nil {
			if other := l.members[identity(path)]; other != nil {
				other.included = true
			}
		}
	}
}

// holdsTrees tells a tree file from other XML, such as a package.xml or a launch file.
func (l *loader) holdsTrees(elements []*xmlread.Element) bool {
	return slices.ContainsFunc(elements, func(x *xmlread.Element) bool {
		name, _, _ := typeOf(x)
		includes := x.Tag == "root" && slices.ContainsFunc(x.Children, func(x *xmlread.Element) bool { return x.Tag == "include" })
		return includes || name == "BehaviorTree" || name == "TreeNodesModel" || l.Registry.Lookup(name) != nil || l.holdsTrees(x.Children)
	})
}

// fragmentID names the tree of a file that has only nodes.
func (l *loader) fragmentID(s *source) string {
	if l.doc.folder {
		return strings.TrimSuffix(filepath.Base(s.path), filepath.Ext(s.path))
	}
	return "Main"
}

var treeEndings = []string{".xml", ".btproj"}

// xmlFilesIn lists files by their endings, which leaves out the likes of main.xml~ and main.xml.bak.
// It passes over what is hidden, and follows links only to files.
func xmlFilesIn(folder string) (paths []string, _ error) {
	entries := 0
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(folder, name)
		switch entries++; {
		case err != nil:
			return fmt.Errorf("cannot read the folder %s: %w", path, cause(err))
		case entries > MaxEntries:
			return fmt.Errorf("the folder holds more than %d files and folders, which is the limit", MaxEntries)
		case name != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case slices.Contains(treeEndings, strings.ToLower(filepath.Ext(name))):
			if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() { // a link that leads nowhere is reported when it is read
				paths = append(paths, path)
			}
		}
		if len(paths) > MaxFiles {
			return fmt.Errorf("the folder holds more than %d XML files, which is the limit", MaxFiles)
		}
		return nil
	})
	return paths, err
}
