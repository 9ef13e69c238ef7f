//go:build cgo

package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// This file takes the examples out of the manual's Markdown, so that the tests run what a reader would type.

const checkout = "../.."

// page is a Markdown file of the manual.
type page struct {
	name     string // its path in the checkout
	prose    string // all but the examples
	examples []example
}

// example is a fenced block.
type example struct {
	section        string // as in docs/ros.md#orders
	language, text string
	file           string // that the paragraph before it says it is, or ""
}

var (
	fenced    = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	heading   = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInLink = regexp.MustCompile(`[^\w -]`)
	comment   = regexp.MustCompile(`(^|\s+)#.*`)
	fixedPort = regexp.MustCompile(`(_port:=)\d+`)
)

func manual(t testing.TB) (pages []page) {
	paths, _ := filepath.Glob(checkout + "/docs/*.md")
	require.NotEmpty(t, paths)
	for _, path := range append(paths, checkout+"/README.md") {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		p := page{name: strings.TrimPrefix(path, checkout+"/")}
		between := fenced.Split(string(text), -1)
		for i, block := range fenced.FindAllStringSubmatch(string(text), -1) {
			sections := anchors(strings.Join(between[:i+1], ""))
			p.examples = append(p.examples, example{p.name + "#" + sections[len(sections)-1], block[1], block[2], fileNamedIn(between[i], block[1])})
		}
		p.prose = strings.Join(between, "")
		require.NotRegexp(t, "(?m)^[ >]*(```|~~~)", p.prose, "%s has a block that was not understood", p.name)
		pages = append(pages, p)
	}
	return pages
}

// anchors returns the headings as links spell them.
func anchors(prose string) (all []string) {
	for _, found := range heading.FindAllStringSubmatch(prose, -1) {
		all = append(all, strings.ReplaceAll(notInLink.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return all
}

// fileNamedIn returns the file of a language that the last paragraph of a text names, or "".
func fileNamedIn(text, language string) string {
	paragraphs := strings.Split(strings.TrimSpace(text), "\n\n")
	if found := regexp.MustCompile("`(\\w+\\." + strings.Replace(language, "python", "py", 1) + ")`").FindStringSubmatch(paragraphs[len(paragraphs)-1]); found != nil {
		return found[1]
	}
	return ""
}

// commands returns the lines of a shell block, without their comments.
func (e example) commands() (lines []string) {
	if e.language != "sh" {
		return nil
	}
	for line := range strings.Lines(strings.ReplaceAll(e.text, "\\\n", "")) {
		if line = strings.TrimSpace(comment.ReplaceAllString(line, "")); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// commandsOf returns those of a section, such as docs/ros.md#orders.
func commandsOf(t testing.TB, section string) (lines []string) {
	for _, p := range manual(t) {
		for _, e := range p.examples {
			if e.section == section {
				lines = append(lines, e.commands()...)
			}
		}
	}
	require.NotEmpty(t, lines, section)
	return lines
}

// furnish makes the world's folder a reader's: it has config/, the files that the manual names, and program as bt_executor.
// Where two pages use one name, the file is that of the page which is being read.
func (w *world) furnish(program, reading string) {
	config, err := filepath.Abs(checkout + "/config")
	require.NoError(w.t, err)
	bin := w.t.TempDir()
	require.NoError(w.t, os.Symlink(config, filepath.Join(w.dir, "config")))
	require.NoError(w.t, os.Symlink(program, filepath.Join(bin, "bt_executor")))
	w.env = append(w.env, "PATH="+bin+":"+os.Getenv("PATH"))
	written := map[string]bool{}
	for _, p := range manual(w.t) {
		for _, e := range p.examples {
			if e.file != "" && (p.name == reading || !written[e.file]) {
				w.write(e.file, e.text)
				written[e.file] = true
			}
		}
	}
}

// typed runs a line in a shell. A port that it would listen on may be taken, so it gets a free one.
func (w *world) typed(line string) *process {
	line = fixedPort.ReplaceAllStringFunc(line, func(setting string) string {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(w.t, err)
		defer free.Close()
		return fmt.Sprint(fixedPort.ReplaceAllString(setting, "$1"), free.Addr().(*net.TCPAddr).Port)
	})
	return start(w.t, w.command("bash", "-c", "exec "+line))
}

// words splits a line as a shell does.
func (w *world) words(line string) []string {
	out, err := w.command("bash", "-c", `printf '%s\0' `+line).Output()
	require.NoError(w.t, err, line)
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}
