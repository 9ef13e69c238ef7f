package rosargs_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"bt_executor/internal/ros/params"
	"bt_executor/internal/ros/rosargs"
)

const withFile = "--params-file p.yaml"

func save(t *testing.T, text string) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("p.yaml", []byte(text), 0o600))
}

func TestFileAsPeopleAndLaunchSaveIt(t *testing.T) {
	const clean = `amcl:
  ros__parameters: {twice: 1, twice: [[2]]}
robot1:
  bt:
    ros__parameters:
      tick_rate: 20 # Hz
      blackboard:
        goal: {y: 1.5}
        route: &id001 !!python/tuple
        - a
        - b
        again: *id001
`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for _, text := range []string{clean, "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"), utf16, clean + "---\n"} {
		save(t, text)
		args := mustParse(t, withFile+" -r __ns:=/robot1")
		assert.Empty(t, args.Warnings)
		assert.Equal(t, []params.Override{
			{Name: "tick_rate", Value: int64(20), Origin: "p.yaml:6"},
			{Name: "blackboard.goal.y", Value: 1.5, Origin: "p.yaml:8"},
			{Name: "blackboard.route", Value: []string{"a", "b"}, Origin: "p.yaml:9"},
			{Name: "blackboard.again", Value: []string{"a", "b"}, Origin: "p.yaml:12"},
		}, args.Overrides)
	}
}

func TestWhichSectionsMatch(t *testing.T) {
	for _, c := range []struct {
		section, namespace string
		matches            bool
	}{
		{"bt", "/", true}, {"/bt", "/", true}, {"bt", "/a", false}, {"a/bt", "/a", true}, {"b.", "/", false},
		{"/**", "/a/b", true}, {"/*", "/", true}, {"/*", "/a", false}, {"/*/bt", "/a", true}, {"/*/bt", "/", false},
		{"/**/bt", "/", true}, {"/a/**/bt", "/a/b/c", true}, {"/a/**/bt", "/b", false}, {"/**/b", "/", false},
	} {
		save(t, c.section+":\n  ros__parameters:\n    a: 1\n")
		args := mustParse(t, withFile+" -r __ns:="+c.namespace)
		assert.Equal(t, c.matches, len(args.Overrides) == 1, c)
		assert.Equal(t, c.matches, args.Warnings == nil, c)
	}
}

func TestWhatIsNotForThisNodeIsReported(t *testing.T) {
	save(t, "bt:\n  ros__parameters:\n")
	assert.Empty(t, mustParse(t, withFile).Warnings)
	assert.Equal(t, []string{
		`p.yaml: no section is for /a/bt, so the file sets nothing; "bt" names another namespace, and "/**/bt" would fit any`,
		`-p x: ignored: it is for the node "other", and this is /a/bt`,
	}, mustParse(t, withFile+" -p other:x:=1 -r __ns:=/a").Warnings)
	save(t, "# nothing yet\n")
	assert.Contains(t, mustParse(t, withFile).Warnings[0], "no section is for /bt")
}

func TestPrecedence(t *testing.T) {
	save(t, "bt:\n  ros__parameters:\n    a: file\n")
	for line, want := range map[string]string{
		"-p a:=first -p a:=last":                 "last",
		withFile + " -p a:=flag":                 "flag",
		"-p a:=flag " + withFile:                 "file",
		"-p b:=1 " + withFile + " -p bt:a:=flag": "flag",
	} {
		args := mustParse(t, line)
		assert.Equal(t, want, args.Overrides[len(args.Overrides)-1].Value, line)
		assert.Empty(t, args.Warnings, line)
	}

	save(t, "/**:\n  ros__parameters:\n    a: all\nbt:\n  ros__parameters:\n    a: file\n")
	args := mustParse(t, withFile+" -p a:=flag")
	assert.Equal(t, "file", args.Overrides[0].Value)
	assert.Equal(t, []string{
		"-p a: ignored: a is set at p.yaml:6, and ROS ranks that section (bt) above /**, which appeared before it; -p bt:a:=... would win",
	}, args.Warnings)
}

func TestBadFiles(t *testing.T) {
	const head = "bt:\n  ros__parameters:\n"
	laughs := head + "    l0: &l0 {a: 1, b: 1}\n"
	for i := range 25 {
		laughs += fmt.Sprintf("    l%d: &l%[1]d {a: *l%d, b: *l%[2]d}\n", i+1, i)
	}
	for _, c := range []struct{ text, want string }{
		{"bt:\n  tick_rate: 5\n", `p.yaml:2: "tick_rate" is not under ros__parameters`},
		{head + "  tick_rate: 5\n", `p.yaml:3: "tick_rate" is not under ros__parameters`},
		{"bt:\n  ros_parameters:\n    a: 1\n", `p.yaml:2: unknown key "ros_parameters"; did you mean "ros__parameters"`},
		{"bt:\nros__parameters:\n  a: 1\n", "p.yaml:2: ros__parameters needs a node's name"},
		{head + "\ta: 1\n", "p.yaml:3: this line is indented with a tab"},
		{head + "    a: 1\n    a: 2\n", `p.yaml:4: "a" was already set on line 3`},
		{head + "    a.b: 1\n    a: {b: 2}\n", `p.yaml:4: "a.b" was already set on line 3`},
		{head + "    a:\n", `p.yaml:3: "a" is empty`},
		{head + "    a:1\n", "p.yaml:3: expected lines of the form"},
		{head + "    a: {goal}\n", "p.yaml:3: YAML reads braces as a mapping"},
		{head + "    a: 1\n      b: 2\n", "p.yaml:4: this is not YAML"},
		{head + "    a: caf\xe9\n", "p.yaml:3: this line is not UTF-8"},
		{head + "    <<: {a: 1}\n", "p.yaml:3: ROS does not read YAML's merge key"},
		{head + "    a: 1\n    b:\u00a02\n    c: 3\n", "p.yaml:4: this line has a no-break space"},
		{"<root/>", "p.yaml:1: expected lines"},
		{"bt: &a {b: *a}\n", "nests deeper"},
		{laughs, "holds more than"},
		{strings.Repeat("#", 5<<20), "larger than 4 MiB"},
	} {
		save(t, c.text)
		_, err := parse(withFile)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestParametersThatExpandTooFarAreRefused(t *testing.T) {
	const head, limit = "/**:\n  ros__parameters:\n", "holds more than 32 MiB of text, which is the limit"
	var aliases, children strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&aliases, "    k%d: *a\n", i)
		fmt.Fprintf(&children, "      k%d: 1\n", i)
	}
	long := strings.Repeat("x", 100_000)
	for _, text := range []string{head + "    a: &a " + long + "\n" + aliases.String(), head + "    ? " + long + "\n    :\n" + children.String()} {
		save(t, text)
		_, err := parse(withFile)
		assert.ErrorContains(t, err, "p.yaml:338: with its aliases expanded, the file "+limit)
	}
	_, err := rosargs.Parse("bt", []string{"-p", "a:=[&a " + long + strings.Repeat(", *a", 5000) + "]"}, noEnv)
	assert.ErrorContains(t, err, "-p a: the value "+limit)
}
