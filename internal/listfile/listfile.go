// Package listfile reads the lists that operators keep in CSV and YAML files. docs/lists.md describes them.
// Of the project it imports only literal, yamlfile and spelling.
package listfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bt_executor/internal/yamlfile"
)

// Limits on a file.
const (
	MaxSize  = yamlfile.MaxSize // bytes
	MaxRows  = 10_000
	MaxCells = 100_000

	maxErrors = 10
)

var csvEndings, yamlEndings = []string{".csv", ".tsv", ".txt"}, []string{".yaml", ".yml"}

func hasEnding(path string, endings []string) bool {
	return slices.Contains(endings, strings.ToLower(filepath.Ext(path)))
}

// List is what a file holds. An item with columns is a literal.Record, and text that may be a number is a literal.Bare.
type List struct {
	Items []any
	Lines []int // on which each begins
}

// Column is one that a tree reads.
type Column struct {
	Name string
	Text bool // its cells are never numbers, whatever they look like
}

// Read returns the bytes of a file, for [Parse].
func Read(path string) (data []byte, err error) {
	if !hasEnding(path, csvEndings) && !hasEnding(path, yamlEndings) {
		return nil, fmt.Errorf("%s: the name of a list ends in .csv or .yaml; save a spreadsheet as CSV", path)
	}
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() { // to open a pipe may take for ever
		err = errors.New("it is not a plain file")
	} else if err == nil {
		data, err = yamlfile.ReadFile(path, MaxSize)
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s: cannot read the file: %w", path, err)
	}
	return data, nil
}

// Parse reads a list whose items must have the wanted columns. Those are named as they are wanted, and the others
// in lower case with _ between words. Each error that it joins is a yamlfile.Error.
func Parse(path string, data []byte, wanted []Column) (List, error) {
	r := &reader{Reader: yamlfile.Reader{Path: path}, wanted: wanted}
	if len(data) > MaxSize {
		r.Errorf(1, "the file is larger than %d MiB", MaxSize>>20)
	} else if hasEnding(path, yamlEndings) {
		r.readYAML(data)
	} else if text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		r.Errorf(1, "%v", err)
	} else {
		r.readCSV(string(text))
	}
	if len(r.Errors) == 0 {
		r.readColumns()
	}
	if r.Errors = r.Errors[:min(len(r.Errors), maxErrors)]; len(r.Errors) > 0 {
		return List{}, r.Err()
	}
	return r.List, nil
}

// reader is the state of one call to Parse.
type reader struct {
	yamlfile.Reader
	List
	wanted []Column

	columns     []string // in the file's order
	columnsLine int
	cells       int
	frame       string // of a YAML file's poses
	semicolons  bool   // stand between the cells, as they do where decimals have a comma
}

// add takes an item of so many cells, and reports whether to go on.
func (r *reader) add(line int, item any, cells int) bool {
	if r.cells += cells; len(r.Items) == MaxRows || r.cells > MaxCells {
		r.Errorf(line, "the list has more than %d rows or %d cells, which is the limit", MaxRows, MaxCells)
		return false
	}
	r.Items, r.Lines = append(r.Items, item), append(r.Lines, line)
	return len(r.Errors) < maxErrors
}
