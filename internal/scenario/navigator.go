package scenario

import (
	"cmp"
	"slices"
	"strings"

	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/navigator"
	"bt_executor/internal/ros/params"
	"bt_executor/internal/spelling"
	"bt_executor/internal/yamlfile"
)

// This file makes the node Nav2's navigator, and finds the trees that its goals run.

const (
	toPose, throughPoses = "navigate_to_pose", "navigate_through_poses"
	goalTopic            = "goal_pose"
	treeField            = "behavior_tree"
	// noTree is the default tree of an action that no goal needs it for, so that the run has only the names of the others.
	noTree = `<root BTCPP_format="4"><BehaviorTree ID="None"><AlwaysFailure/></BehaviorTree></root>`
)

var (
	navigatorActions = []string{toPose, throughPoses}
	treeParameters   = map[string]string{toPose: "default_nav_to_pose_bt_xml", throughPoses: "default_nav_through_poses_bt_xml"}
	listParameters   = []string{"error_code_names", "error_code_name_prefixes"}
	navigatorKeys    = append([]string{
		"tick_rate", "input_timeout", "global_frame", "robot_base_frame", "odom_topic", "goal_updater_topic", "goal_reached_tol",
		"goal_blackboard_id", "goals_blackboard_id", "path_blackboard_id",
	}, listParameters...)
	missionVerbs = []string{verbOrder, verbCancelOrder, verbReload, verbReset}
)

// navigation is an action of the navigator's with a tree file, which is "" for the built-in one.
type navigation struct{ action, file string }

// ownAction returns the navigator's action of a name, or "".
func (s *Scenario) ownAction(name string) string {
	if name = strings.TrimPrefix(name, "/"); s.navigates && slices.Contains(navigatorActions, name) {
		return name
	}
	return ""
}

// findNavigations marks the commands that are for the navigator, and notes which trees the goals need.
func (r *reader) findNavigations(s *Scenario, stepsRead bool) {
	before := len(r.Errors)
	for _, st := range s.steps {
		if slices.ContainsFunc(st.world[partPublish], func(e entry) bool { return strings.TrimPrefix(e.Name, "/") == goalTopic }) {
			s.navigations = append(s.navigations, navigation{action: toPose})
		}
		for i := range st.commands {
			switch c := &st.commands[i]; {
			case slices.Contains(missionVerbs, c.verb):
				r.Errorf(c.Line, "the navigator has no %s; it runs a tree for each goal, which send_goal sends and cancel_goal cancels", c.verb)
			case c.verb == verbCancelGoal:
				c.action = s.ownAction(c.Value.Value)
			case c.verb == verbSendGoal && s.ownAction(c.Name) == "":
				if meant := spelling.DidYouMean(c.Name, navigatorActions); meant != "" {
					r.Errorf(c.Line, "the navigator has no action %.80q%s", c.Name, meant)
				}
			case c.verb == verbSendGoal:
				c.action = s.ownAction(c.Name)
				for _, field := range r.Mapping(c.entry) {
					if field.Name == treeField && field.Value.Value != "" {
						c.goalTree = r.beside(field)
					}
				}
				s.navigations = append(s.navigations, navigation{c.action, c.goalTree})
			}
		}
	}
	if len(s.navigations) == 0 && stepsRead && len(r.Errors) == before {
		r.Errorf(s.Line, "the navigator gets no goal, so it runs no tree; give a step such as {at: 0s, send_goal: {%s: {pose: 5;0;0}}}", toPose)
	}
}

// usesDefault reports whether an executor needs an action's default tree.
func (r *run) usesDefault(p *process, action string) bool {
	if p.trial {
		return action == p.mainTree
	}
	return slices.Contains(r.navigations, navigation{action: action})
}

// surveyNavigations adds to a cast each tree that a goal may run, and stops at the first that has an error.
func (r *run) surveyNavigations(c *cast) error {
	defaults := []string{r.treeFile}
	for command := range r.allCommands {
		if command.treeFile != "" {
			defaults = append(defaults, command.treeFile)
		}
	}
	tried := map[navigation]bool{}
	for _, v := range r.navigations {
		for _, usual := range defaults {
			file := cmp.Or(v.file, usual)
			if tried[navigation{v.action, file}] {
				continue
			}
			tried[navigation{v.action, file}] = true
			if err := r.audition(c, file, v.action); err != nil {
				return err
			}
			if !slices.Contains(c.files, file) {
				c.files = append(c.files, file)
			}
		}
	}
	for _, action := range navigatorActions {
		if c.wiring.actions["/"+action] != "" && !c.ignoresScripts {
			r.Errorf(r.Line, "the tree sends goals to %s, so the navigator would preempt itself; test it without navigator: true", action)
		}
	}
	return nil
}

// newNavigator returns the front end of an executor that is about to start.
func (r *run) newNavigator(p *process) *navigator.Navigator {
	for action, parameter := range treeParameters {
		if r.usesDefault(p, action) {
			r.must(p.params.Put(parameter, r.treeNow))
		}
	}
	n := navigator.New(p.params)
	n.Installed = func(string) string { return "" }
	n.Read = func(action, file string, opts btxml.Options) (*btxml.Document, btxml.Diagnostics) {
		if p.file, p.readsNothing = file, file == "" && !r.usesDefault(p, action); p.readsNothing {
			return btxml.Load("no tree", []byte(noTree), btxml.Options{Registry: opts.Registry})
		}
		read, found := navigator.Read(file, opts)
		if r.documents[file] == nil {
			r.documents[file] = newDocument(read)
		}
		return read, found
	}
	return n
}

func navigatorParameters() *params.Set {
	set := navigator.Parameters()
	_, _ = set.Apply([]params.Override{{Name: "autostart", Value: true}, {Name: "bond", Value: false}}) // which are declared so
	return set
}

func (r *reader) texts(e entry) []string {
	texts := []string{}
	for _, item := range yamlfile.List(e, "an item of "+e.Name) {
		texts = append(texts, r.text(item))
	}
	return texts
}
