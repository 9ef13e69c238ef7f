package cli

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bt_executor/internal/formula"
	"bt_executor/internal/yamlfile"
)

// This file reads the user's own properties.

// maxNeverErrors is how many of a file's lines are complained of. With more, it is probably another kind of file.
const maxNeverErrors = 10

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")
	// beforeComment ends at a # that is not in quotes.
	beforeComment = regexp.MustCompile("^(?:\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|[^#])*")
)

func (v *verifier) addNever(origin, text string) error {
	f, err := formula.Parse(text)
	if err != nil {
		return fmt.Errorf("%s: %w", origin, err)
	}
	v.opts.Never, v.origins[f] = append(v.opts.Never, f), origin
	return nil
}

func (v *verifier) readNevers(path string) error {
	data, err := yamlfile.ReadFile(path, yamlfile.MaxSize)
	if err != nil {
		return fmt.Errorf("--never-file: %w", err)
	}
	if len(data) > yamlfile.MaxSize {
		return fmt.Errorf("%s: the file is larger than %d MiB", path, yamlfile.MaxSize>>20)
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	var errs []error
	before := len(v.opts.Never)
	for i, line := range strings.Split(lineEnds.Replace(string(data)), "\n") {
		if text := strings.TrimSpace(beforeComment.FindString(line)); text != "" && len(errs) < maxNeverErrors {
			if err := v.addNever(fmt.Sprintf("%s:%d", path, i+1), text); err != nil {
				errs = append(errs, err)
			}
		}
	}
	if len(v.opts.Never) == before && errs == nil {
		return fmt.Errorf("%s: the file has no expression, so it would check nothing", path)
	}
	return errors.Join(errs...)
}
