package cli

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheTutorialGoesAsItSays(t *testing.T) {
	tutorial, err := os.ReadFile("../../docs/tutorial.md")
	require.NoError(t, err)
	block := func(language string) string {
		return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(string(tutorial))[1]
	}
	t.Chdir(t.TempDir())
	save := func(name, text string) { require.NoError(t, os.WriteFile(name, []byte(text), 0o600)) }
	run := func(status int, want string, args ...string) {
		var out strings.Builder
		assert.Equal(t, status, Run(Transport{}, args, nil, &out, &out), args)
		assert.Contains(t, out.String(), want)
	}

	save("patrol.xml", block("xml"))
	save("patrol.yaml", block("yaml"))
	run(0, "0 errors, 0 warnings", "validate", "patrol.xml")
	run(1, "45.000s  Door started", "test", "patrol.yaml")
	save("patrol.xml", strings.ReplaceAll(block("xml"), "Sequence", "SequenceWithMemory"))
	run(0, "1 passed", "test", "patrol.yaml")

	_, ending, _ := bytes.Cut(tutorial, []byte("## Survive a restart"))
	tutorial = ending
	save("restart.yaml", block("yaml"))
	run(0, "1 passed", "test", "restart.yaml")
	save("restart.yaml", strings.Replace(block("yaml"), "parameters: {state_file: true}", "", 1))
	run(1, "Door started", "test", "restart.yaml")
}
