package rosargs_test

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/alloctest"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosargs"
	"bt_executor/internal/yamlfile"
)

// A command line, an argument to a line, with the parameter file p.yaml. An error in the file has a place.
// What is accepted gives names that ROS allows, and one value for each parameter, which reads the same as a -p.
func FuzzArguments(f *testing.F) {
	const file = "--ros-args\n--params-file\np.yaml\n"
	f.Add("run\n__ns:=/r1\n--ros-args\n-r\nbt:__node:=boss\n-r\nrostopic://~/a:=/b\n--log-level\nr1:=warn\n--disable-rosout-logs\n--\n-x", "")
	f.Add("--ros-args\n-p\na:=[1, 2.5]\n-p\nbt:b.c:='010'\n-p\nd:=0x1F\n-p\ne:=[&x on, *x]\n-p\nf:=-.inf\n-e\n/a", "")
	f.Add(file+"-p\na:=2", "/**:\n  ros__parameters:\n    a: &v 1\n    b: {c: *v, d: [x, 'y']}\n---\nbt: {ros__parameters: {a: 1e3}}\n")
	f.Add(file+"-r\n__ns:=/a/b", "\ufeffa:\r\n  '*':\r\n    bt:\r\n      ros__parameters:\r\n        t: !!python/tuple [true]\r\n        s: |\r\n          x\r\n")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, line, text string) {
		_, rosArgs, _ := rosargs.Split(strings.Split(line, "\n"))
		path := dir + "/p.yaml"
		for i := 1; i < len(rosArgs); i++ {
			if rosArgs[i-1] == "--params-file" { // and no other file is read
				rosArgs[i] = path
				require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
			}
		}
		var args *rosargs.Args
		var err error
		require.Less(t, alloctest.Bytes(func() { args, err = rosargs.Parse("bt", rosArgs, noEnv) }), 200<<20)
		if err != nil {
			if strings.HasPrefix(err.Error(), path) {
				var problem yamlfile.Error
				require.ErrorAs(t, err, &problem)
				require.True(t, problem.Line >= 1 && problem.Line <= len(text)+1, problem)
			}
			return
		}
		require.NoError(t, args.Identity.Check())
		for _, r := range args.Remaps {
			require.NoError(t, ros.CheckName(r.From))
			require.NoError(t, ros.CheckName(r.To))
		}
		seen := map[string]bool{}
		for _, o := range args.Overrides {
			require.True(t, o.Name != "" && !seen[o.Name], o.Name)
			seen[o.Name] = true
			again, err := rosargs.Parse("bt", []string{"-p", "x:=" + typed(o.Value)}, noEnv)
			require.NoError(t, err)
			require.Equal(t, fmt.Sprintf("%#v", o.Value), fmt.Sprintf("%#v", again.Overrides[0].Value))
		}
	})
}

// typed writes a parameter's value as one would after -p.
func typed(value any) string {
	switch v := value.(type) {
	case string:
		return strconv.QuoteToASCII(v)
	case float64:
		if math.IsInf(v, 0) || math.IsNaN(v) {
			return fmt.Sprint(v)
		}
		return strconv.FormatFloat(v, 'e', -1, 64)
	case []string:
		return typedArray(v)
	case []float64:
		return typedArray(v)
	case []int64:
		return typedArray(v)
	case []bool:
		return typedArray(v)
	}
	return fmt.Sprint(value)
}

func typedArray[T any](values []T) string {
	items := make([]string, len(values))
	for i, v := range values {
		items[i] = typed(v)
	}
	return "[" + strings.Join(items, ", ") + "]"
}
