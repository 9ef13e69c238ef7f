// Package rosargs reads what ROS tells a node at its start: --ros-args, parameter
// files and the environment. It may import ros, network, params, rosout and yamlfile.
package rosargs

import (
	"fmt"
	"log/slog"
	"regexp"
	"strconv"
	"strings"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/network"
	"bt_executor/internal/ros/params"
)

// maxDomain is the last domain whose DDS ports fit in 16 bits.
const maxDomain = 232

// Args is the part of a command line that is meant for one node.
type Args struct {
	Identity  ros.Identity
	Remaps    []ros.Remap
	LogLevel  slog.Level
	Overrides []params.Override // the winner for each name
	Warnings  []string          // for the caller to log

	NoConsole bool // --disable-stdout-logs
	NoRosout  bool // --disable-rosout-logs
}

// flags holds the values of the flags that can only be read once the node's name is known.
type flags struct {
	remaps, levels []string
	enclave        string
	parameters     []func(*overrides) error
}

var logSwitch = regexp.MustCompile(`^--(enable|disable)-(stdout|rosout|external-lib)-logs$`)

var bareRule = regexp.MustCompile(`^[\w/~{}:.]+:=`)

// Split separates a program's own arguments from those in its `--ros-args ... [--]` sections.
// As for rcl, a bare from:=to outside them is a remapping; bare lists the names that those remap.
func Split(commandLine []string) (own, rosArgs, bare []string) {
	own = []string{} // cobra takes nil to mean os.Args
	inside := false
	for _, arg := range commandLine {
		switch {
		case arg == "--ros-args":
			inside = true
		case inside && arg == "--":
			inside = false
		case inside:
			rosArgs = append(rosArgs, arg)
		case bareRule.MatchString(arg):
			rule, _ := parseRule(arg)
			rosArgs, bare = append(rosArgs, "-r", arg), append(bare, rule.from)
		default:
			own = append(own, arg)
		}
	}
	return own, rosArgs, bare
}

// Parse reads rosArgs, as Split returns them, for a node that is called name unless it is remapped.
func Parse(name string, rosArgs []string, getenv func(string) string) (*Args, error) {
	a := &Args{Identity: ros.Identity{Name: name, Namespace: "/"}}
	if err := a.readEnvironment(getenv); err != nil {
		return nil, err
	}
	f, err := a.readFlags(rosArgs)
	if err != nil {
		return nil, err
	}
	if a.Identity.Network, a.Warnings, err = network.Read(getenv, f.enclave); err != nil {
		return nil, err
	}
	if err := a.readRemaps(f.remaps); err != nil {
		return nil, err
	}
	if err := a.readLevels(f.levels); err != nil {
		return nil, err
	}
	found := &overrides{node: a.Identity}
	for _, read := range f.parameters {
		if err := read(found); err != nil {
			return nil, err
		}
	}
	a.Overrides = found.winners()
	a.Warnings = append(a.Warnings, found.warnings...)
	return a, nil
}

func (a *Args) readEnvironment(getenv func(string) string) error {
	if text := strings.TrimSpace(getenv("ROS_DOMAIN_ID")); text != "" {
		domain, err := strconv.Atoi(text)
		if err != nil || domain < 0 || domain > maxDomain {
			return fmt.Errorf("ROS_DOMAIN_ID is %q: it must be a whole number from 0 to %d", text, maxDomain)
		}
		if domain > 7 && text[0] == '0' {
			return fmt.Errorf("ROS_DOMAIN_ID is %q, which other ROS nodes read as octal: leave out the leading 0", text)
		}
		a.Identity.Domain = domain
	}
	text := getenv("ROS_LOCALHOST_ONLY")
	if text != "" && text != "0" && text != "1" {
		return fmt.Errorf("ROS_LOCALHOST_ONLY is %q: it must be 1 or 0", text)
	}
	a.Identity.Localhost = text == "1"
	return nil
}

func (a *Args) readFlags(args []string) (f flags, err error) {
	for ; len(args) > 0; args = args[1:] {
		if m := logSwitch.FindStringSubmatch(args[0]); m != nil {
			switch off := m[1] == "disable"; m[2] {
			case "stdout":
				a.NoConsole = off
			case "rosout":
				a.NoRosout = off
			}
			continue
		}
		var value string
		if len(args) > 1 {
			value = args[1]
		}
		switch args[0] {
		case "-r", "--remap":
			f.remaps = append(f.remaps, value)
		case "--log-level":
			f.levels = append(f.levels, value)
		case "-p", "--param":
			f.parameters = append(f.parameters, func(o *overrides) error { return o.readRule(value) })
		case "--params-file":
			f.parameters = append(f.parameters, func(o *overrides) error { return o.readFile(value) })
		case "-e", "--enclave":
			f.enclave = value
		case "--log-config-file", "--log-file-name":
		default:
			return f, unknownArgument(args[0])
		}
		if value == "" {
			return f, fmt.Errorf("%s needs a value after it", args[0])
		}
		args = args[1:]
	}
	return f, nil
}

func unknownArgument(arg string) error {
	hint := "ROS takes -p, --params-file, -r and --log-level, each with a space before its value; end its arguments with -- to give others"
	if strings.Contains(arg, ":=") && !strings.HasPrefix(arg, "-") {
		hint = "put -p before each parameter, and -r before each remapping"
	}
	return fmt.Errorf("%q is not a ROS argument: %s", arg, hint)
}
