package executor

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"bt_executor/internal/literal"
	"bt_executor/internal/ros/params"
)

// The values of the until parameter.
const (
	untilStopped = "stopped"
	untilDone    = "done"
)

const blackboardFamily = "blackboard"

// Parameters returns the node's parameters, at their defaults.
func Parameters() *params.Set {
	ports := &params.Range{Max: 65534}
	return params.New(
		params.Decl{Name: "tree", Default: "", Description: "The tree file, or a folder of them; empty for the shipped mission. A change takes effect at the next reload."},
		params.Decl{Name: "main_tree", Default: "", Description: "The ID of the tree to run; empty for the file's own choice. A change takes effect at the next reload."},
		params.Decl{Name: "nodes", Default: []string{}, Description: "YAML and Python files of further leaves. A change takes effect when they are next loaded."},
		params.Decl{Name: blackboardFamily, Family: true, Description: "A key of the root blackboard. An array is written as a;b;c. A change takes effect at once."},
		params.Decl{Name: "tick_rate", Default: 10.0, Range: &params.Range{Min: 0.1, Max: 1000}, Description: "Ticks a second when nothing happens. Inputs, goals and timers cause a tick at once, and a tree that only waits for those gets one a second."},
		params.Decl{Name: "until", Default: untilStopped, Choices: []string{untilStopped, untilDone}, Description: "stopped keeps ticking after the root completes; done exits with it, with status 0 if it succeeded. A guard that holds the robot does not end the run."},
		params.Decl{Name: "run_main_tree", Default: true, Description: "Run the main tree once active. If false, wait for ~/execute_tree or ~/resume."},
		params.Decl{Name: "input_timeout", Default: 3.0, Range: &params.Range{Max: 3600}, Description: "Seconds that the first tick waits for a first message on each input."},
		params.Decl{Name: "stop_timeout", Default: 4.0, Range: &params.Range{Max: 3600}, Description: "Seconds that a shutdown, a deactivation or a result waits for goals to end. The first two also give clean-ups that long."},
		params.Decl{Name: "use_sim_time", Default: false, Description: "Tree timers and data ages follow /clock. Cancel retries, goal timeouts and the guardian stay on real time."},
		params.Decl{Name: "autostart", Default: true, ReadOnly: true, Description: "Configure and activate without a lifecycle manager."},
		params.Decl{Name: "bond", Default: false, ReadOnly: true, Description: "Keep a bond with Nav2's lifecycle manager while active."},
		params.Decl{Name: "guardian", Default: true, ReadOnly: true, Description: "Start the process that cancels our goals if we die or hang."},
		params.Decl{Name: "journal_dir", Default: "", ReadOnly: true, Description: "Where open goals, a pause and a pressed stop are noted for the next start; empty for bt_executor under $ROS_HOME or ~/.ros."},
		params.Decl{Name: "state_file", Default: "", ReadOnly: true, Description: "Where the mission's place, its keys and the orders are kept, so that the next start goes on with them; empty for nowhere."},
		params.Decl{Name: "monitor_port", Default: 0, Range: ports, ReadOnly: true, Description: "The live page's port; 0 for none."},
		params.Decl{Name: "groot2_port", Default: 0, Range: ports, ReadOnly: true, Description: "The port for Groot2, which also uses the next; 0 for none."},
		params.Decl{Name: "monitor_address", Default: "127.0.0.1", ReadOnly: true, Description: "The address that the page and Groot2 listen on. Neither asks for a password."},
		params.Decl{Name: "record", Default: true, ReadOnly: true, Description: "Keep a recording for bt_executor replay. It takes at most 64 MiB."},
		params.Decl{Name: "record_dir", Default: "", ReadOnly: true, Description: "Where the recording goes; empty for bt_executor/recordings under $ROS_HOME or ~/.ros."},
	)
}

// NodeParameters are those that are not about the mission.
func NodeParameters() []params.Decl {
	return slices.DeleteFunc(Parameters().Decls(), func(d params.Decl) bool {
		return slices.Contains([]string{"tree", "main_tree", "until", "run_main_tree", "state_file"}, d.Name)
	})
}

func (e *Executor) seconds(name string) time.Duration {
	return time.Duration(e.params.Float(name) * float64(time.Second))
}

// hookParameters ties the parameters that act at once to what they control.
func (e *Executor) hookParameters() {
	e.params.Hook("tick_rate", params.Hook{Changed: func(string, any) { e.ticker.setRate(e.params.Float("tick_rate")) }})
	e.params.Hook("use_sim_time", params.Hook{Changed: func(string, any) {
		e.conditions.RewindTF()
		if err := e.followClock(); err != nil {
			e.log.Error(err.Error())
		}
	}})
	e.params.Hook(blackboardFamily, params.Hook{
		Check: func(name string, value any) error {
			if e.main == nil || value == nil {
				return nil
			}
			return e.main.CheckKey(keyOf(name), boardValue(value))
		},
		Changed: func(name string, value any) {
			if e.main != nil && value != nil {
				e.warn(misspelt(e.main.ID(), e.main, map[string]any{keyOf(name): value}))
			}
			e.Supply(keyOf(name), boardValue(e.params.AsWritten(name)))
		},
	})
}

func (e *Executor) followClock() error {
	if e.params.Bool("use_sim_time") {
		return e.clock.Follow(e.node)
	}
	return e.clock.Unfollow()
}

func keyOf(parameter string) string { return strings.TrimPrefix(parameter, blackboardFamily+".") }

// boardValue turns an array into the text that ports take for a list or a pose.
func boardValue(parameter any) any {
	list := reflect.ValueOf(parameter)
	if _, bytes := parameter.([]byte); bytes || list.Kind() != reflect.Slice {
		return parameter
	}
	texts := make([]string, list.Len())
	for i := range texts {
		texts[i] = fmt.Sprint(list.Index(i))
	}
	return literal.JoinList(texts)
}
