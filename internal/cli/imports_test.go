package cli_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The order of docs/architecture.md, from the top. A package imports only those after it.
var layers = strings.Fields(`
	e2e soak leaftest cli verify scenario navigator
	executor executor/holds executor/statefile
	monitor monitor/groot2 monitor/page monitor/record monitor/seats monitor/story
	simrobot
	rosactions/nav2 rosactions/process rosactions/function rosactions/leaffile rosactions/lists rosactions/schedule rosactions rosactions/conditions rosactions/course
	rosactions/conditions/battery rosactions/conditions/corridor rosactions/conditions/estop rosactions/inputs rosactions/bind
	goals/guardian goals/journal goals goals/ledger/ledgertest goals/nav2 goals/ledger goals/liveness
	ros/transporttest ros/fastdds ros/membus ros/lifecycle ros/rosargs ros/params ros/rosout ros/simtime ros/tf ros ros/network ros/rosmsg
	bt/catalog bt/btxml bt/builtin bt/xmlread bt bt/script
	formula heap loop descriptors printable listfile literal yamlfile spelling alloctest
`)

// apart names, for a package, one after it that it does not import either.
var apart = map[string]string{"rosactions": "rosactions/conditions"}

func TestImportsRunOneWay(t *testing.T) {
	const prefix = "bt_executor/internal/"
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, prefix+"...").Output()
	require.NoError(t, err)
	require.NotEmpty(t, out)
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		name := strings.TrimPrefix(paths[0], prefix)
		place := slices.Index(layers, name)
		require.NotEqual(t, -1, place, "%s has no place in the order", name)
		for _, path := range paths[1:] {
			assert.NotContains(t, path, "/template", "%s: with templates the linker keeps every method, which adds 4 MiB of resident memory", name)
			if imported, ours := strings.CutPrefix(path, prefix); ours {
				assert.True(t, slices.Contains(layers[place:], imported) && imported != apart[name], "%s imports %s", name, imported)
			}
		}
	}
}
