// Package yamlfile reads the YAML files that people write: strictly, within limits, and with a line
// for every problem. Of the project it imports only spelling.
package yamlfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Limits on a file. Values, levels and text are counted with aliases expanded.
const (
	MaxSize   = 1 << 20 // unless Documents is given another
	maxValues = 400_000
	maxDepth  = 64
	// maxText counts each value with the keys above it, which readers join to make its name.
	maxText = 32 << 20

	maxMessage = 2000 // bytes of an error
)

// Error is one problem with a file.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// Reader collects the problems of one file.
type Reader struct {
	Path   string
	Errors []Error
}

// Errorf adds a problem.
func (r *Reader) Errorf(line int, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage/2]+" ... "+message[len(message)-maxMessage/2:], "")
	}
	r.Errors = append(r.Errors, Error{r.Path, line, message})
}

// Err joins the problems in the order of their lines, or returns nil.
func (r *Reader) Err() error {
	var errs []error
	for _, e := range slices.SortedStableFunc(slices.Values(r.Errors), func(a, b Error) int { return cmp.Compare(a.Line, b.Line) }) {
		errs = append(errs, e)
	}
	return errors.Join(slices.Compact(errs)...)
}

// ReadFile stops just past maxSize, so that a huge or endless file is refused quickly when it is parsed.
func ReadFile(path string, maxSize int64) ([]byte, error) {
	in, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	return io.ReadAll(io.LimitReader(in, maxSize+1))
}

// Documents returns the documents that are not blank, with each alias replaced by its value, or nil after an error.
func (r *Reader) Documents(data []byte, maxSize int) (documents []*yaml.Node) {
	if len(data) > maxSize {
		r.Errorf(1, "the file is larger than %d MiB", maxSize>>20)
		return nil
	}
	// To YAML a no-break space is a letter, so such a line may well parse, as something else.
	if bytes.ContainsRune(data, '\u00a0') && r.blame(data, pastedSpace, "has a no-break space; type its spaces again") {
		return nil
	}
	for decoder, size := yaml.NewDecoder(bytes.NewReader(data)), new(expansion); ; {
		document := new(yaml.Node)
		switch err := decoder.Decode(document); {
		case errors.Is(err, io.EOF):
			return documents
		case err != nil:
			r.refuse(data, err)
			return nil
		case !size.resolve(document, 0, 0):
			r.Errorf(size.line, "with its aliases expanded, the file %s", size.excess)
			return nil
		case !IsBlank(document.Content[0]):
			documents = append(documents, document)
		}
	}
}

// Top returns the value of a file of one document, whose substance is under key. It has no Value after an error.
func (r *Reader) Top(data []byte, key string) Entry {
	switch documents := r.Documents(data, MaxSize); {
	case len(documents) == 1:
		top := documents[0].Content[0]
		return Entry{"the file", top.Line, top}
	case len(documents) > 1:
		r.Errorf(documents[1].Line, "a second document starts here; put all %s under one %[1]s:", key)
	case len(r.Errors) == 0:
		r.Errorf(1, "the file is empty; it should have version: and %s:", key)
	}
	return Entry{}
}

var (
	pastedSpace  = regexp.MustCompile(`(?m)^[ -]*(?:[\w./~*-]+: *)?(?:[\[{](?:[^#\n"']*[,:])? *)?\x{A0}`)
	tabIndent    = regexp.MustCompile(`(?m)^ *\t[ \t]*[^\s#]`)
	notUTF8      = regexp.MustCompile(`\x{FFFD}`) // which is how regexp reads an invalid byte
	parserPrefix = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?`)
)

// refuse reports the parser's error, or the cause where the parser's words or line are no help.
func (r *Reader) refuse(data []byte, err error) {
	switch {
	case strings.Contains(err.Error(), "UTF-8") && r.blame(data, notUTF8, "is not UTF-8; save the file in that encoding"):
	case r.blame(data, tabIndent, "is indented with a tab; YAML takes only spaces"):
	default:
		m := parserPrefix.FindStringSubmatch(err.Error())
		line, _ := strconv.Atoi(m[1])
		r.Errorf(max(line, 1), "this is not YAML in UTF-8: %s", err.Error()[len(m[0]):])
	}
}

// blame reports the first line that has a fault, if one does.
func (r *Reader) blame(data []byte, fault *regexp.Regexp, what string) bool {
	at := fault.FindIndex(data)
	if at != nil {
		r.Errorf(1+bytes.Count(data[:at[0]], []byte("\n")), "this line %s", what)
	}
	return at != nil
}
