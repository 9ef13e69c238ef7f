package rosmsg

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"bt_executor/internal/spelling"
	"bt_executor/msgs"
)

// source is a folder of packages.
type source struct {
	dir   string // for errors; empty for the embedded definitions
	files fs.FS
}

func sourcesFor(prefixes []string) []source {
	var sources []source
	for _, prefix := range prefixes {
		dir := filepath.Join(prefix, "share")
		if info, err := os.Stat(dir); prefix != "" && err == nil && info.IsDir() {
			sources = append(sources, source{dir, os.DirFS(dir)})
		}
	}
	return sources
}

// releases are the embedded definitions, oldest first. Each but the first has only those that it changes.
var releases = []source{{files: msgs.Files}, laterRelease("jazzy"), laterRelease("kilted")}

func laterRelease(name string) source {
	files, _ := fs.Sub(msgs.Later, name) // fails only on a bad name
	return source{files: files}
}

// read stops just past the size limit, which the parser then reports.
func (s source) read(file string) (origin, text string, err error) {
	origin = filepath.Join(s.dir, file)
	var data []byte
	f, err := s.files.Open(file)
	if err == nil {
		defer f.Close()
		data, err = io.ReadAll(io.LimitReader(f, maxText+1))
	}
	if err != nil {
		return "", "", fmt.Errorf("%s: %w", origin, err)
	}
	return origin, string(data), nil
}

// known lists the full name of every definition that r could read.
func (r *Registry) known() []string {
	names := slices.Collect(maps.Keys(r.defined))
	for _, s := range r.sources {
		for folder := range sectionSuffixes {
			files, _ := fs.Glob(s.files, "*/"+folder+"/*."+folder) // fails only on a bad pattern
			for _, file := range files {
				names = append(names, strings.TrimSuffix(file, "."+folder))
			}
		}
	}
	slices.Sort(names)
	return names
}

// suggest looks for a type in folder whose last part is spelled like name's,
// first in name's own package. Whole names are too alike to compare.
func (r *Registry) suggest(name, folder string) string {
	parts := strings.Split(typeSeparators.Replace(name), "/")
	pkg, base := parts[0], parts[len(parts)-1]
	bases := map[string][]string{} // by package
	for _, k := range r.known() {
		if n, ok := parseName(k, folder); ok && n.folder == folder {
			bases[n.pkg] = append(bases[n.pkg], n.base)
		}
	}
	packages := slices.Sorted(maps.Keys(bases))
	pkg = spelling.Closest(pkg, packages)
	if near := spelling.Closest(base, bases[pkg]); near != "" {
		return spelling.Suggest(path.Join(pkg, folder, near))
	}
	for _, pkg := range packages {
		if slices.Contains(bases[pkg], base) {
			return spelling.Suggest(path.Join(pkg, folder, base))
		}
	}
	return ""
}

// typeSeparators turns a C++ or Python spelling into ROS's.
var typeSeparators = strings.NewReplacer("::", "/", ".", "/")

// unknown explains why there is no definition of n, which the user wrote as name.
func (r *Registry) unknown(name string, n typeName, folder string) error {
	for _, other := range []string{msgFolder, srvFolder, actionFolder} {
		sibling := typeName{pkg: n.pkg, folder: other, base: n.base}
		if _, _, err := r.read(sibling); err == nil && n.suffix == "" {
			if other == folder {
				return fmt.Errorf("unknown type %s%s", quote(name), spelling.Suggest(sibling.String()))
			}
			return fmt.Errorf("%s is %s, not %s", sibling, folderNouns[other], folderNouns[folder])
		}
	}
	for _, s := range r.sources {
		if origin, _, err := s.read(n.definition() + ".idl"); err == nil {
			return fmt.Errorf("%s is defined only in IDL (%s), which is not read; put a %s.%s beside it", n.definition(), origin, n.base, n.folder)
		}
	}
	return fmt.Errorf("unknown type %s: no prefix in AMENT_PREFIX_PATH has share/%s%s", quote(name), n.file(),
		cmp.Or(r.suggest(n.definition(), n.folder), "; source the workspace that installs it"))
}
