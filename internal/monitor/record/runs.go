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
	path   string
	number int         // in its name, or 0
	first  story.Entry // without its content
}

func (p *part) continues(before *part) bool {
	return p.Node == before.Node && p.Run == before.Run && (p.Run != "" || p.first.Kind == story.KindRecap)
}

// Find returns the runs in some files and folders, in the order of their starts. warn hears of a file in a folder that cannot be read.
func Find(paths []string, warn func(text string)) ([]*Run, error) {
	var parts []*part
	for _, path := range paths {
		more, err := partsAt(path, warn)
		if err != nil {
			return nil, err
		}
		parts = append(parts, more...)
	}
	runs := group(parts)
	if len(runs) == 0 {
		return nil, fmt.Errorf("%s holds no recording; name the executor's record_dir, or a file", strings.Join(paths, ", "))
	}
	// A node's runs keep the order of their numbers, since its clock may start afresh at each boot.
	starts := map[*Run]time.Time{}
	for _, run := range runs {
		if err := run.survey(); err != nil {
			return nil, err
		}
		if starts[run] = run.Start; starts[run.Before].After(run.Start) {
			starts[run] = starts[run.Before]
		}
	}
	slices.SortStableFunc(runs, func(a, b *Run) int { return starts[a].Compare(starts[b]) })
	mixed := slices.ContainsFunc(runs, func(r *Run) bool { return r.folder() != runs[0].folder() })
	for i, run := range runs {
		if run.Number = i + 1; mixed {
			run.Node += " in " + filepath.Base(run.folder())
		}
	}
	return runs, nil
}

func group(parts []*part) (runs []*Run) {
	slices.SortStableFunc(parts, func(a, b *part) int { return cmp.Compare(a.number, b.number) })
	latest := map[[2]string]*Run{} // by folder and node
	for _, p := range parts {
		key := [2]string{filepath.Dir(p.path), p.Node}
		switch run := latest[key]; {
		case run != nil && run.last().path == p.path: // it was named twice
		case run != nil && p.continues(run.last()):
			run.parts = append(run.parts, p)
		default:
			latest[key] = &Run{ID: cmp.Or(p.Run, strings.TrimSuffix(filepath.Base(p.path), ".jsonl")), Node: p.Node, Before: run, parts: []*part{p}}
			runs = append(runs, latest[key])
		}
	}
	return runs
}

// Latest returns the run that started last of those that go on, or else the last to end.
func Latest(runs []*Run) (latest *Run) {
	followed := map[*Run]bool{}
	for _, run := range slices.Backward(runs) {
		if followed[run.Before] = true; run.Ending == Running {
			return run
		}
		if !followed[run] && (latest == nil || run.End.After(latest.End)) {
			latest = run
		}
	}
	return latest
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
		_, number := parseName(filepath.Base(path))
		p = &part{r.Header, filepath.Clean(path), number, story.Entry{Time: e.Time, Uptime: e.Uptime, Kind: e.Kind}}
		return nil
	})
	return p, err
}

func ignore(string) {}

// sequel returns the path of the file in which the run goes on, if that is there.
func (p *part) sequel() string {
	files, _ := list(filepath.Dir(p.path)) // then it is not there
	i := slices.IndexFunc(files, func(f file) bool { return f.path == p.path })
	if i < 0 || i+1 == len(files) {
		return ""
	}
	if next, err := openPart(files[i+1].path); err != nil || !next.continues(p) {
		return ""
	}
	return files[i+1].path
}
