package btxml_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/bt/builtin"
)

// registry has a lasting action, Drive, and a condition, IsNear. Neither can be built, as validation must not need that.
func registry() *bt.Registry {
	r := builtin.Registry()
	construct := func(*bt.Config) (bt.Behavior, error) { return nil, fmt.Errorf("there is no ROS") }
	r.Replace(bt.Spec{
		Name: "Drive", New: construct,
		Ports: []bt.Port{
			{Name: "goal"}, {Name: "speed", Type: bt.Double}, {Name: "action", Type: bt.String, Default: "drive"},
			{Name: "took", Dir: bt.Out},
		},
		Resource: func(e *bt.Element) string {
			action, _ := bt.Literal[string](e, "action")
			return action
		},
	})
	r.Replace(bt.Spec{Name: "IsNear", Kind: bt.KindCondition, New: construct})
	return r
}

func check(xml string, opts btxml.Options) (*btxml.Document, string) {
	opts.Registry = registry()
	doc, problems := btxml.Load("t.xml", []byte(xml), opts)
	return doc, problems.Error()
}

func problems(xml string) string {
	_, text := check(xml, btxml.Options{})
	return text
}

func tree(id, body string) string { return `<BehaviorTree ID="` + id + `">` + body + `</BehaviorTree>` }

func root(format int, parts ...string) string {
	return fmt.Sprintf(`<root BTCPP_format="%d">%s</root>`, format, strings.Join(parts, ""))
}

func TestEveryErrorIsReportedAtOnce(t *testing.T) {
	assert.Equal(t, strings.TrimSpace(`
t.xml:3: unknown node "Sequnce"; did you mean "Sequence"?
t.xml:5: Drive has no port "gaol"; did you mean "goal"?
t.xml:6: port "speed" of Drive: the string "fast" is not a number
t.xml:7: IsNear has no port "colour"; it has no ports
t.xml:8: Inverter needs exactly 1 child, but has 2
t.xml:9: IsNear cannot have children, but has 1
t.xml:10: Repeat needs the port "num_cycles"
t.xml:11: IfThenElse needs 2 or 3 children (a condition, a branch for SUCCESS, and perhaps one for FAILURE), but has 1 child
t.xml:12: port "success_count" of Parallel: 2 can never be met with 1 child
t.xml:13: there is no tree "Dok" in this file or its includes; did you mean "Dock"?
t.xml:14: Dock is a tree, not a node type; write <SubTree ID="Dock"/>
t.xml:15: <Action> needs an ID that names the node type
t.xml:16: Fallback needs at least 1 child
t.xml:17: port "msec" of Sleep: -1 is not between 0 and 2147483647
t.xml:18: Timeout has no port "msecs"; did you mean "msec"?
t.xml:19: Drive cannot have an ID; to label it, use name
t.xml:23: the tree "Empty" needs exactly 1 node at its top, but has 0; a Sequence or another control can hold several
`), problems(`<root BTCPP_format="4" main_tree_to_execute="Main">
<BehaviorTree ID="Main">
  <Sequnce>
    <Drive
       gaol="1"
       speed="fast"/>
    <IsNear colour="red"/>
    <Inverter><IsNear/><IsNear/></Inverter>
    <IsNear><Drive/></IsNear>
    <Repeat><Drive/></Repeat>
    <IfThenElse><IsNear/></IfThenElse>
    <Parallel success_count="2"><Drive/></Parallel>
    <SubTree ID="Dok"/>
    <Dock/>
    <Action/>
    <Fallback/>
    <Sleep msec="-1"/>
    <Timeout msecs="1"><Drive/></Timeout>
    <Drive ID="x"/>
  </Sequnce>
</BehaviorTree>
<BehaviorTree ID="Dock"><Drive/></BehaviorTree>
<BehaviorTree ID="Empty"/>
</root>`))
}

func TestBadScriptsAndBrokenXMLAreErrors(t *testing.T) {
	assert.Contains(t, problems(`<Script code="n +"/>`), `t.xml:1: port "code" of Script: `)
	assert.Contains(t, problems("<Drive\n_skipIf='(1'/>"), `t.xml:2: _skipIf of Drive: `)
	assert.Regexp(t, `^t.xml:3: `, problems("<Sequence>\n<Drive/>\n</Fallback>"))
	assert.Equal(t, "t.xml:1: there is no <BehaviorTree> to run", problems(`<root/>`))
}

func TestADocumentWithErrorsCannotBeInstantiated(t *testing.T) {
	doc, text := check(`<Nope/>`, btxml.Options{})
	_, err := doc.Instantiate("", nil, nil)
	assert.EqualError(t, err, text)

	doc, text = check(`<Drive/>`, btxml.Options{})
	assert.Empty(t, text, "validation runs no constructor")
	_, err = doc.Instantiate("", nil, nil)
	assert.EqualError(t, err, "t.xml:1: Drive: there is no ROS")
}

func TestFormatIsToldFromTheContents(t *testing.T) {
	for xml, format := range map[string]bt.Format{
		`<Sequence><Drive/></Sequence>`:                       3,
		`<Drive _description="hello"/>`:                       3,
		`<Parallel success_threshold="1"><Drive/></Parallel>`: 3,
		`<Parallel success_count="1"><Drive/></Parallel>`:     4,
		`<Sleep msec="1"/>`:                                   4,
		`<Action ID="Script" code="a := 1"/>`:                 4,
		`<Drive _skipIf="true"/>`:                             4,
		`<Drive took="{@t}"/>`:                                4,
		root(4, tree("A", "<Drive/>")):                        4,
		"<root>" + tree("A", `<SubTree ID="B" g="{g}"/>`) + tree("B", "<Drive/>") + "</root>": 4,
		"<root>" + tree("A", `<SubTree ID="B" g="g"/>`) + tree("B", "<Drive/>") + "</root>":   3,
	} {
		doc, text := check(xml, btxml.Options{})
		assert.Empty(t, text, xml)
		assert.Equal(t, format, doc.Format(), xml)
	}
}

func TestMixedFormatsAreNamed(t *testing.T) {
	assert.Equal(t, "t.xml:2: the file mixes formats: SequenceStar (line 1) is only in format 3, and Sleep (line 2) only in format 4; keep to one",
		problems("<SequenceStar>\n<Sleep msec='1'/></SequenceStar>"))
	assert.Equal(t, "t.xml:1: the file mixes formats: it is format 4, but SequenceStar is only in format 3; use SequenceWithMemory",
		problems(root(4, tree("A", "<SequenceStar><Drive/></SequenceStar>"))))
	assert.Equal(t, "t.xml:1: the file mixes formats: it is format 3, but _while is only in format 4",
		problems(root(3, tree("A", "<Drive _while='true'/>"))))
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	xml := "\uFEFF<?xml version=\"1.0\" encoding=\"UTF-8\"?>\r\n<!-- a -- b -->\r\n" +
		root(4, tree("Früh", `<Sequence name="机器人"><ScriptCondition code="1 < 2 && 2 < 3" _uid="4"/><Drive speed="" took="" _skipIf=""/></Sequence>`))
	doc, text := check(xml, btxml.Options{})
	assert.Empty(t, text)
	assert.Equal(t, []string{"Früh"}, doc.TreeIDs())
}

func TestTheMainTree(t *testing.T) {
	two := tree("A", "<AlwaysSuccess/>") + tree("B", "<AlwaysFailure/>")
	doc, text := check(root(4, two), btxml.Options{})
	assert.Empty(t, text, "a library of trees is a good file")
	_, err := doc.Instantiate("", nil, nil)
	assert.EqualError(t, err, "t.xml: it is not clear which tree to run (A, B); name one in main_tree_to_execute on <root>")
	for id, want := range map[string]bt.Status{"A": bt.Success, "B": bt.Failure} {
		built, err := doc.Instantiate(id, nil, nil)
		require.NoError(t, err)
		got, _ := built.Tick()
		assert.Equal(t, want, got)
	}

	doc, _ = check(root(4, tree("Part", "<Drive/>"), tree("Top", `<SubTree ID="Part"/>`)), btxml.Options{})
	assert.Equal(t, "Top", doc.MainTree())
	doc, _ = check(`<root main_tree_to_execute="Gone">`+two+`</root>`, btxml.Options{MainTree: "B"})
	assert.Equal(t, "B", doc.MainTree())
	assert.Equal(t, `t.xml:1: there is no tree "Gone"; the trees are A, B`, problems(`<root main_tree_to_execute="Gone">`+two+`</root>`))
}

func TestOfTwoTreesWithOneIDTheFormatPicks(t *testing.T) {
	for format, want := range map[int]bt.Status{3: bt.Success, 4: bt.Failure} {
		doc, text := check(root(format, tree("A", "<AlwaysSuccess/>"), tree("A", "<AlwaysFailure/>")), btxml.Options{})
		assert.Contains(t, text, "warning: this tree is ignored")
		built, err := doc.Instantiate("", nil, nil)
		require.NoError(t, err)
		got, _ := built.Tick()
		assert.Equal(t, want, got)
	}
}

func TestInstancesOfOneDocumentShareNothing(t *testing.T) {
	doc, _ := check(`<RunOnce><AlwaysSuccess/></RunOnce>`, btxml.Options{})
	for range 2 {
		built, err := doc.Instantiate("", nil, nil)
		require.NoError(t, err)
		got, _ := built.Tick()
		assert.Equal(t, bt.Success, got)
	}
}

func loadFiles(top string, files map[string]string) (*btxml.Document, string) {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	doc, problems := btxml.LoadFile(top, btxml.Options{Registry: registry(), ReadFile: fsys.ReadFile})
	return doc, problems.Error()
}

func TestAProjectIncludesFilesRelativeToEachOther(t *testing.T) {
	doc, text := loadFiles("p/robot.btproj", map[string]string{
		"p/robot.btproj": `<root BTCPP_format="4" project_name="P"><include path="main.xml"/><include path="lib/dock.xml"/>
			<TreeNodesModel><SubTree ID="Dock"><input_port name="speed" default="0.1"/></SubTree></TreeNodesModel></root>`,
		"p/main.xml":     root(4, `<include path="./lib/dock.xml"/>`, tree("Main", `<SubTree ID="Dock"/>`)),
		"p/lib/dock.xml": `<root><include path="../old.xml"/>` + tree("Dock", `<Sequence><Drive speed="{speed}"/><SubTree ID="Old"/></Sequence>`) + `</root>`,
		"p/old.xml":      `<root>` + tree("Old", `<SequenceStar><Drive/></SequenceStar>`) + `</root>`,
	})
	assert.Empty(t, text)
	assert.Equal(t, "Main", doc.MainTree())
	assert.Equal(t, []string{"p/robot.btproj", "p/main.xml", "p/lib/dock.xml", "p/old.xml"}, doc.Files())
}

func TestBadIncludes(t *testing.T) {
	_, text := loadFiles("a.xml", map[string]string{
		"a.xml": root(4, `<include path="b.xml"/>`, "\n", `<include path="gone.xml"/>`, "\n<include/>", tree("A", `<SubTree ID="InGone"/>`)),
		"b.xml": root(4, `<include path="a.xml"/>`),
	})
	assert.Equal(t, `a.xml:2: cannot include gone.xml: file does not exist
a.xml:3: <include> needs a path, as in <include path="dock.xml"/>
b.xml:1: the files include each other: a.xml -> b.xml -> a.xml`, text)

	_, text = loadFiles("gone.xml", nil)
	assert.Equal(t, "gone.xml: cannot read the file: file does not exist", text)
}

func TestRosPkgIsFoundOnTheAmentPath(t *testing.T) {
	prefix := t.TempDir()
	share := filepath.Join(prefix, "share", "robot")
	require.NoError(t, os.MkdirAll(share, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(share, "dock.xml"), []byte(root(4, tree("Dock", "<Drive/>"))), 0o644))
	xml := root(4, `<include ros_pkg="robot" path="dock.xml"/>`, tree("Main", `<SubTree ID="Dock"/>`))

	t.Setenv("AMENT_PREFIX_PATH", t.TempDir()+":"+prefix)
	assert.Empty(t, problems(xml))
	t.Setenv("AMENT_PREFIX_PATH", "")
	assert.Equal(t, `t.xml:1: cannot include dock.xml: the ROS package "robot" is not on AMENT_PREFIX_PATH; source the workspace that holds it`, problems(xml))
}

func TestUnknownNodesCanBeAllowed(t *testing.T) {
	_, text := check(`<Gate><Beep out="{x}"/><Sleep msec="{x}"/><Repeat num_cycles="1"/></Gate>`, btxml.Options{AllowUnknown: true})
	assert.Equal(t, `t.xml:1: warning: unknown node "Gate"
t.xml:1: warning: unknown node "Beep"
t.xml:1: Repeat needs exactly 1 child, but has 0`, text)

	doc, _ := check(`<Beep/>`, btxml.Options{AllowUnknown: true})
	built, err := doc.Instantiate("", nil, nil)
	require.NoError(t, err)
	_, err = built.Tick()
	assert.EqualError(t, err, "t.xml:1: Beep: its type is unknown, so it cannot be ticked")
}

func TestAModelShowsThatALeafIsANamesake(t *testing.T) {
	xml := root(4, tree("A", `<Drive gear="2"/>`), `<TreeNodesModel><Action ID="Drive"><input_port name="gear"/></Action></TreeNodesModel>`)
	_, text := check(xml, btxml.Options{AllowUnknown: true})
	assert.Equal(t, `t.xml:1: warning: Drive has no port "gear"; the file's TreeNodesModel describes another node of that name`, text)
	assert.NotContains(t, problems(xml), "warning")
}

func TestLimits(t *testing.T) {
	assert.Equal(t, "t.xml:1: a tree cannot contain itself: A -> B -> A",
		problems(root(3, tree("A", `<SubTree ID="B"/>`), tree("B", `<SubTree ID="A"/>`))))

	chain := func(length int, body string) string {
		var trees []string
		for i := range length {
			trees = append(trees, tree(fmt.Sprint("T", i), fmt.Sprintf(body, i+1)))
		}
		return root(4, append(trees, tree(fmt.Sprint("T", length), "<AlwaysSuccess/>"))...)
	}
	assert.Contains(t, problems(chain(100, `<Sequence><SubTree ID="T%d"/><SubTree ID="T%[1]d"/></Sequence>`)), "more than 256 MiB of memory")
	assert.Contains(t, problems(chain(600, `<Inverter><SubTree ID="T%d"/></Inverter>`)), "is more than 1000 nodes deep")
	assert.Contains(t, problems(chain(3000, `<SubTree ID="T%d"/>`)), "subtrees are nested more than 1000 deep")
	assert.Empty(t, problems(chain(900, `<SubTree ID="T%d"/>`)))

	lines := strings.Split(problems("<Sequence>"+strings.Repeat("\n<Nope/>", 3000)+"</Sequence>"), "\n")
	assert.Len(t, lines, btxml.MaxDiagnostics+1)
	assert.Contains(t, lines[btxml.MaxDiagnostics], "there are more than 1000 errors")

	endless := func(path string) ([]byte, error) {
		return []byte(root(4, `<include path="d/`+filepath.Base(path)+`"/>`)), nil
	}
	_, ds := btxml.LoadFile("x.xml", btxml.Options{ReadFile: endless})
	assert.ErrorContains(t, ds.Err(), "more than 1000 files are included")

	huge := func(string) ([]byte, error) { return make([]byte, btxml.MaxBytes), nil }
	_, ds = btxml.Load("x.xml", []byte(root(4, `<include path="y.xml"/>`)), btxml.Options{ReadFile: huge})
	assert.EqualError(t, ds.Err(), "x.xml:1: with y.xml, the files together are larger than the limit of 64 MiB")
}

func TestInFormat3ANameOfBothANodeAndATreeIsAmbiguous(t *testing.T) {
	load := func(call string) error {
		_, problems := btxml.Load("t.xml", []byte(`<root main_tree_to_execute="Main"><BehaviorTree ID="Main">`+call+
			`</BehaviorTree><BehaviorTree ID="AlwaysFailure"><AlwaysFailure/></BehaviorTree></root>`), btxml.Options{})
		return problems.Err()
	}
	assert.ErrorContains(t, load(`<AlwaysFailure/>`), "t.xml:1: AlwaysFailure is both a node type and a tree")
	assert.NoError(t, load(`<Action ID="AlwaysFailure"/>`))
	assert.NoError(t, load(`<SubTree ID="AlwaysFailure"/>`))
}
