package btxml

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Severity says whether a diagnostic keeps a file from running.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Diagnostic is one problem with a file.
type Diagnostic struct {
	File     string   `json:"file"`
	Line     int      `json:"line"` // from 1; 0 if it is about the whole file
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
}

// String returns "file:line: message", with "warning: " before the message of a warning.
func (d Diagnostic) String() string {
	where := d.File
	if d.Line > 0 {
		where = fmt.Sprintf("%s:%d", d.File, d.Line)
	}
	if d.Severity == Warning {
		return where + ": warning: " + d.Message
	}
	return where + ": " + d.Message
}

// Diagnostics is a list of problems, sorted by file and line.
type Diagnostics []Diagnostic

// Only returns those of one severity.
func (ds Diagnostics) Only(s Severity) Diagnostics {
	return slices.DeleteFunc(slices.Clone(ds), func(d Diagnostic) bool { return d.Severity != s })
}

// Err returns the errors, as a Diagnostics, or nil if there are only warnings.
func (ds Diagnostics) Err() error {
	if errs := ds.Only(Error); len(errs) > 0 {
		return errs
	}
	return nil
}

// Error returns one line for each diagnostic.
func (ds Diagnostics) Error() string {
	if len(ds) == 0 {
		return ""
	}
	return errors.Join(ds.Unwrap()...).Error()
}

// Unwrap returns an error for each diagnostic, as that of errors.Join does.
func (ds Diagnostics) Unwrap() []error {
	errs := make([]error, len(ds))
	for i, d := range ds {
		errs[i] = errors.New(d.String())
	}
	return errs
}

func tooMany(s Severity) string {
	return fmt.Sprintf("there are more than %d %ss; the rest are not shown", MaxDiagnostics, s)
}

// clip leaves out the middle of a long message.
func clip(message string) string {
	if len(message) <= maxMessage {
		return message
	}
	return strings.ToValidUTF8(message[:maxMessage/2]+" ... "+message[len(message)-maxMessage/2:], "")
}

// tidy sorts the list, and drops what several instances of one subtree have each reported.
func (ds Diagnostics) tidy() Diagnostics {
	seen := map[Diagnostic]bool{}
	ds = slices.DeleteFunc(ds, func(d Diagnostic) bool {
		repeated := seen[d]
		seen[d] = true
		return repeated
	})
	slices.SortStableFunc(ds, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return ds
}
