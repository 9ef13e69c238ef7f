package verify

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/printable"
	"bt_executor/internal/yamlfile"
)

// This file writes counterexamples as a scenario file.

const (
	fileMark = "# Written by bt_executor verify."
	fileHead = fileMark + " Each scenario fails until its tree is mended.\nversion: 1\nscenarios:\n"
)

// CheckCounterexampleFile refuses a file that has anything but earlier counterexamples in it.
func CheckCounterexampleFile(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		_, err = os.Stat(filepath.Dir(path))
		return err
	case info.IsDir():
		return fmt.Errorf("%s is a folder; name a file, such as counterexample.yaml", path)
	case info.Size() == 0:
		return nil
	}
	start, err := yamlfile.ReadFile(path, int64(len(fileMark)))
	if err == nil && !bytes.HasPrefix(start, []byte(fileMark)) {
		return fmt.Errorf("%s would be overwritten, and is no earlier counterexample; name another file", path)
	}
	return err
}

// WriteCounterexamples writes a scenario for each property that is violated, and returns how many. With none it writes nothing.
func WriteCounterexamples(path string, reports []*Report) (count int, _ error) {
	text, names := fileHead, map[string]bool{}
	for _, r := range reports {
		subject := Subject{Path: seenFrom(path, r.subject.Path)}
		for _, file := range r.subject.NodeFiles {
			subject.NodeFiles = append(subject.NodeFiles, seenFrom(path, file))
		}
		for _, j := range r.verdicts {
			if name := r.subject.Path + ": " + title(j.Property); j.example != nil && !names[name] {
				names[name], text = true, text+j.example.text(name, subject, false)
			}
		}
	}
	if len(names) == 0 {
		return 0, nil
	}
	return len(names), os.WriteFile(path, []byte(text), 0o666)
}

// seenFrom returns a path as a scenario file must give it. It is absolute only where a link would lead a relative one astray.
func seenFrom(file, path string) string {
	folder, _ := filepath.Abs(filepath.Dir(file))
	whole, _ := filepath.Abs(path)
	relative, err := filepath.Rel(folder, whole)
	if err != nil {
		return whole
	}
	want, _ := os.Stat(path)
	for _, way := range []string{filepath.Join(filepath.Dir(file), relative), filepath.Dir(file) + "/" + relative} {
		if got, err := os.Stat(way); err != nil || !os.SameFile(got, want) {
			return whole
		}
	}
	return relative
}

// text returns the scenario as an item of a list.
func (c *counterexample) text(name string, subject Subject, probes bool) string {
	var b strings.Builder
	line := func(indent int, format string, args ...any) {
		fmt.Fprintf(&b, strings.Repeat(" ", indent)+format+"\n", args...)
	}
	line(2, "# %s", printable.Line(c.Text))
	line(2, "- name: %s", scalar(name))
	line(4, "tree: %s", scalar(subject.Path))
	if files := slices.Clone(subject.NodeFiles); len(files) > 0 {
		for i := range files {
			files[i] = scalar(files[i])
		}
		line(4, "nodes: [%s]", strings.Join(files, ", "))
	}
	line(4, "duration: %v", c.duration)
	line(4, "parameters: %s", flow(c.parameters()))
	isReal := func(n *bt.Node) bool {
		return c.scriptNames[n] == "" || len(n.Element().Reads)+len(n.Element().Updates) > 0
	}
	if keys := samples(c.m.tree.RootKeys(), c.m.tree.CheckKey, c.value, isReal); len(keys) > 0 && !c.keepsParameters {
		line(4, "blackboard: %s", flow(keys))
	}
	if probes && c.probes != nil {
		line(4, "expect: [%s]", strings.Join(c.probes, ", "))
	}
	line(4, "steps:")
	periods := c.periods()
	scripts, published, keys := map[string]string{}, map[string]string{}, map[string]string{}
	never := func(string) bool { return false }
	for i, m := range c.moments {
		line(6, "- at: %v", m.at)
		if messages := changes(published, c.messages(m, i == 0), never); len(messages) > 0 {
			line(8, "publish: %s", flow(messages))
		}
		if i == 0 && len(periods) > 0 {
			line(8, "repeat: %s", flow(periods))
		}
		if values := changes(keys, maps.Clone(m.blackboard), never); len(values) > 0 {
			line(8, "blackboard: %s", flow(values))
		}
		changed := changes(scripts, c.scripts(i), func(script string) bool { return c.strict || script[0] == '[' })
		if len(changed) > 0 {
			line(8, "leaves:")
		}
		for _, name := range slices.Sorted(maps.Keys(changed)) {
			line(10, "%s: %s", scalar(name), changed[name])
		}
		for _, command := range m.commands {
			line(8, "%s", command)
		}
		if i == c.judgedFrom {
			line(0, "%s{%s}", stepExpects, c.expect)
		}
	}
	return b.String()
}

// stepExpects begins the line of the expectation that is to fail.
const stepExpects = "        expect: "

func (c *counterexample) parameters() map[string]string {
	values := map[string]string{"input_timeout": "0.001"} // a mended tree may read topics that this does not publish
	if id := c.m.opts.MainTree; id != "" {
		values["main_tree"] = strconv.Quote(id)
	}
	if c.UntilDone {
		values["until"] = "done"
	}
	if c.strict {
		values["tick_rate"] = "0.1"
	}
	return values
}

// periods repeats every message, as a robot does. Each causes a tick, so a strict staging repeats only those that would go stale.
func (c *counterexample) periods() map[string]string {
	const usual = 100 * time.Millisecond
	periods := map[string]time.Duration{}
	for i, m := range c.moments {
		for topic := range c.messages(m, i == 0) {
			if age := m.publish[topic].MaxAge; age > 0 {
				periods[topic] = min(cmp.Or(periods[topic], usual), max(age/2, time.Millisecond))
			} else if !c.strict {
				periods[topic] = cmp.Or(periods[topic], usual)
			}
		}
	}
	texts := map[string]string{}
	for topic, period := range periods {
		texts[topic] = period.String()
	}
	return texts
}

// changes updates what stands, and returns the entries that differ or must be said again.
func changes(standing, wanted map[string]string, again func(value string) bool) map[string]string {
	maps.DeleteFunc(wanted, func(key, value string) bool { return standing[key] == value && !again(value) })
	maps.Copy(standing, wanted)
	return wanted
}

// scripts returns those that a moment needs. The first has all, each as it is first needed.
func (c *counterexample) scripts(i int) map[string]string {
	scripts := map[string]string{}
	moments := c.moments[i : i+1]
	if i == 0 {
		moments = c.moments
	}
	for _, m := range moments {
		for _, n := range c.leaves {
			if name := c.scriptNames[n]; name != "" && scripts[name] == "" && m.results[n] != nil && (m == moments[0] || !m.slow) {
				scripts[name] = c.script(n, c.runsOf(name, n, m), m.slow)
			}
		}
	}
	for _, n := range c.nodes {
		switch name := c.scriptNames[n]; {
		case i > 0 || name == "" || scripts[name] != "":
		case n.Kind().IsLeaf():
			scripts[name] = c.script(n, c.usual(n)[:1], false)
		default:
			scripts[name] = "CHILD"
		}
	}
	return scripts
}

// runsOf returns the results of a script's leaves in a moment. There are several leaves where a subtree is called twice.
func (c *counterexample) runsOf(name string, first *bt.Node, m *moment) (runs []bt.Status) {
	for _, n := range c.leaves {
		if c.scriptNames[n] == name {
			runs = append(runs, m.results[n]...)
		}
	}
	if c.strict && !m.slow && c.usual(first)[0] == bt.Running {
		runs = append(runs, bt.Running)
	}
	for len(runs) > 1 && runs[len(runs)-1] == runs[len(runs)-2] { // the last repeats
		runs = runs[:len(runs)-1]
	}
	return runs
}

func (c *counterexample) script(n *bt.Node, runs []bt.Status, slow bool) string {
	outputs, after := c.outputs(c.scriptNames[n], c.value), "0s"
	if slow = slow && c.usual(n)[0] == bt.Running; slow {
		after = "50ms"
	}
	var acts []string
	for _, result := range runs {
		act := result.String()
		if key := map[bt.Status]string{bt.Success: "succeed_after", bt.Failure: "fail_after"}[result]; key != "" && len(outputs) > 0 {
			act = fmt.Sprintf("{%s: %s, outputs: %s}", key, after, flow(outputs))
		} else if key != "" && slow {
			act = fmt.Sprintf("{%s: %s}", key, after)
		}
		acts = append(acts, act)
	}
	if len(acts) == 1 {
		return acts[0]
	}
	return "[" + strings.Join(acts, ", ") + "]"
}

var plain = regexp.MustCompile(`^[A-Za-z_./][\w./#()-]*$`)

// scalar spells a text in YAML.
func scalar(text string) string {
	if plain.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}

// flow spells a mapping whose values are YAML already.
func flow(values map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, scalar(key)+": "+values[key])
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}
