// Package python holds the module bt_leaves, which runs leaves written in Python, and the command that starts it.
// It imports nothing of the project.
package python

import (
	"bytes"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

var (
	//go:embed bootstrap.py
	bootstrap string
	//go:embed bt_leaves/*.py
	sources embed.FS
)

// Command returns a command that speaks the child's side of docs/protocol.md, and needs nothing installed but python3.
// The caller gives it descriptors 3 to 5. It must leave Stdin alone, which carries the module, and only add to Env.
func Command() *exec.Cmd {
	cmd := exec.Command("python3", "-B", "-u", "-c",
		fmt.Sprintf("import sys; exec(sys.stdin.buffer.read(%d))  # bt_leaves", len(bootstrap)))
	input := bytes.NewBufferString(bootstrap)
	files, _ := sources.ReadDir("bt_leaves") // Embedded files cannot fail to be read.
	for _, file := range files {
		source, _ := sources.ReadFile("bt_leaves/" + file.Name())
		fmt.Fprintf(input, "%s\x00%s\x00", file.Name(), source)
	}
	cmd.Stdin = input

	// Python imports a few modules before the bootstrap can take the working directory off its path.
	// An empty entry of PYTHONPATH, which `PYTHONPATH=$PYTHONPATH:dir` leaves behind, means that directory too.
	cmd.Env = os.Environ()
	if os.Getenv("PYTHONSAFEPATH") == "" {
		cmd.Env = append(cmd.Env, "PYTHONSAFEPATH=bt_leaves")
	}
	if dirs := filepath.SplitList(os.Getenv("PYTHONPATH")); slices.Contains(dirs, "") {
		dirs = slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" })
		cmd.Env = append(cmd.Env, "PYTHONPATH="+strings.Join(dirs, string(filepath.ListSeparator)))
	}
	return cmd
}
