package process

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"bt_executor/python"
)

// This file is what is particular to Python: how it is started, and how it spells its stacks.

func command(virtual bool) *exec.Cmd {
	cmd := python.Command()
	if virtual { // so that sets keep their order
		cmd.Env = append(cmd.Env, "PYTHONHASHSEED=0")
	}
	return cmd
}

var stackFrame = regexp.MustCompile(`(?m)^  File "(.*)", line (\d+) in `)

// lastLine finds the innermost line of a user's own in what faulthandler has written: that of the thread which
// got the signal, if it has one. Without any, it returns the named file and 0.
func lastLine(named, stacks string) (file string, line int) {
	folder, _ := filepath.Abs(filepath.Dir(named)) // fails only without a working directory
	_, current, _ := strings.Cut(stacks, "Current thread")
	for _, frame := range stackFrame.FindAllStringSubmatch(current+stacks, -1) {
		file, parts := frame[1], strings.Split(frame[1], "/")
		library := slices.ContainsFunc(parts, func(part string) bool { return strings.HasPrefix(part, "python3") })
		if file == named || strings.HasPrefix(file, folder+"/") && !library {
			line, _ = strconv.Atoi(frame[2])
			if whole, _ := filepath.Abs(named); file == whole {
				file = named
			}
			return file, line
		}
	}
	return named, 0
}

// lastWords is lastLine as file:line, or "".
func lastWords(named, stacks string) string {
	if file, line := lastLine(named, stacks); line > 0 {
		return fmt.Sprintf("%s:%d", file, line)
	}
	return ""
}
