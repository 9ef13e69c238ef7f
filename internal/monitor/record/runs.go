package record

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bt_executor/internal/monitor/story"
)

// This file finds the runs in files and folders.

// part is a file with at least one entry.
type part struct {
	Header
	path  string
	first story.Entry // without its content
}

func (p *part) continues(before *part) bool {
	return p.Node == before.Node && p.Run == before.Run && (p.Run != "" || p.first.Kind == story.KindRecap)
}

// Find returns the runs in some files and folders, oldest first. warn hears of a file in a folder that cannot be read.
func Find(paths []string, warn func(text string)) ([]*Run, error) {
	var runs []*Run
	latest := map[[2]string]*Run{} // by folder and node
	for _, path := range paths {
		parts, err := partsAt(path, warn)
		if err != nil {
			return nil, err
		}
		for _, p := range parts {
			key := [2]string{filepath.Dir(p.path), p.Node}
			if run := latest[key]; run != nil && p.continues(run.last()) {
				run.parts = append(run.parts, p)
				continue
			}
			latest[key] = &Run{ID: cmp.Or(p.Run, strings.TrimSuffix(filepath.Base(p.path), ".jsonl")), Node: p.Node, Before: latest[key], parts: []*part{p}}
			runs = append(runs, latest[key])
		}
	}
	if len(runs) == 0 {
		return nil, fmt.Errorf("%s holds no recording; name the executor's record_dir, or a file", strings.Join(paths, ", "))
	}
	// A node's runs keep the order of their numbers, since its clock may start afresh at each boot.
	ends := map[*Run]time.Time{}
	for _, run := range runs {
		if err := run.survey(); err != nil {
			return nil, err
		}
		if ends[run] = run.End; ends[run.Before].After(run.End) {
			ends[run] = ends[run.Before]
		}
	}
	slices.SortStableFunc(runs, func(a, b *Run) int { return ends[a].Compare(ends[b]) })
	for i, run := range runs {
		run.Number = i + 1
	}
	return runs, nil
}

func partsAt(path string, warn func(string)) (parts []*part, _ error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.Mode().IsRegular():
		p, err := openPart(path)
		if errors.Is(err, errEmpty) {
			warn(err.Error())
			return nil, nil
		}
		return []*part{p}, err
	case !info.IsDir():
		return nil, fmt.Errorf("%s is no file or folder; a recording is read more than once, so save it first", path)
	}
	for _, dir := range append(domains(path), path) {
		files, err := list(dir)
		if err != nil {
			return nil, err
		}
		for _, f := range files {
			if p, err := openPart(f.path); err != nil {
				warn(err.Error())
			} else {
				parts = append(parts, p)
			}
		}
	}
	return parts, nil
}

func openPart(path string) (p *part, err error) {
	err = readFile(path, ignore, func(r *reader) error {
		e, err := r.next()
		if e == nil {
			return cmp.Or(err, fmt.Errorf("%s %w", path, errEmpty))
		}
		p = &part{r.Header, path, story.Entry{Time: e.Time, Uptime: e.Uptime, Kind: e.Kind}}
		return nil
	})
	return p, err
}

func ignore(string) {}

// sequel returns the path of the file in which the run goes on, if that is there.
func (p *part) sequel() string {
	name := fileName.FindStringSubmatch(filepath.Base(p.path))
	if name == nil {
		return ""
	}
	files, _ := list(filepath.Dir(p.path)) // then it is not there
	i := slices.IndexFunc(files, func(f file) bool { return f.path == filepath.Clean(p.path) })
	if i < 0 || i+1 == len(files) {
		return ""
	}
	if next, err := openPart(files[i+1].path); err != nil || !next.continues(p) {
		return ""
	}
	return files[i+1].path
}
