package python_test

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/python"
)

func needPython(t testing.TB) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("SKIPPED: there is no python3, so nothing of bt_leaves is tested")
	}
}

func TestTheModule(t *testing.T) {
	needPython(t)
	// Go keeps a test's result until a file changes that the test itself has opened.
	files, err := filepath.Glob("tests/*.py")
	require.NoError(t, err)
	for _, file := range files {
		_, err := os.ReadFile(file)
		require.NoError(t, err)
	}
	output, err := exec.Command("python3", "-B", "-m", "unittest", "discover", "-s", "tests").CombinedOutput()
	require.NoError(t, err, "%s", output)
}

type child struct {
	input  *os.File
	output *bufio.Reader
}

// start loads source. At the end of the test, the child must exit by itself.
func start(t testing.TB, cmd *exec.Cmd, source string) child {
	theirInput, input, err := os.Pipe()
	require.NoError(t, err)
	output, theirOutput, err := os.Pipe()
	require.NoError(t, err)
	cmd.ExtraFiles = []*os.File{theirInput, theirOutput, os.Stderr}
	cmd.Stderr = os.Stderr
	require.NoError(t, cmd.Start())
	theirInput.Close()
	theirOutput.Close()
	t.Cleanup(func() {
		input.Close()
		assert.NoError(t, cmd.Wait())
		output.Close()
	})
	require.NoError(t, output.SetReadDeadline(time.Now().Add(time.Minute)))

	c := child{input, bufio.NewReader(output)}
	load, err := json.Marshal(map[string]any{
		"type": "load", "version": 1, "file": filepath.Join(t.TempDir(), "my_leaves.py"), "source": []byte(source),
	})
	require.NoError(t, err)
	require.Contains(t, c.ask(t, string(load)), `"errors":[]`)
	return c
}

func (c child) ask(t testing.TB, line string) string {
	_, err := c.input.WriteString(line + "\n")
	require.NoError(t, err)
	answer, err := c.output.ReadString('\n')
	require.NoError(t, err)
	return answer
}

func TestTheCommandRunsOnlyItsOwnModule(t *testing.T) {
	needPython(t)
	working, installed := t.TempDir(), t.TempDir()
	trap := []byte("import os; os._exit(9)")
	for _, name := range []string{"json.py", "linecache.py", "sitecustomize.py", "here.py"} {
		require.NoError(t, os.WriteFile(filepath.Join(working, name), trap, 0o600))
	}
	require.NoError(t, os.WriteFile(filepath.Join(installed, "bt_leaves.py"), trap, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(installed, "library.py"), nil, 0o600))
	t.Setenv("PYTHONPATH", ":"+installed)
	t.Setenv("PYTHONSAFEPATH", "")
	cmd := python.Command()
	cmd.Dir = working

	c := start(t, cmd, `
import importlib.util, os, library
from bt_leaves import leaf

@leaf
def Look():
    return [importlib.util.find_spec("here"), os.getenv("PYTHONSAFEPATH"), os.path.samefile("/dev/stdin", os.devnull)]
`)
	assert.JSONEq(t, `{"type": "end", "run": 1, "outputs": {"result": [null, null, true]}}`,
		c.ask(t, `{"type": "start", "run": 1, "leaf": "Look"}`))
}
