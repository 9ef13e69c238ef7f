package lists_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
)

func withFile(t *testing.T, text string) *rig {
	t.Chdir(t.TempDir())
	write(t, "s.csv", text)
	return load(t, each(`file="s.csv"`, `<Work on="{it.name}"/>`))
}

func TestAFileIsReadForEachRoundAndNotWithinOne(t *testing.T) {
	r := withFile(t, "name\na\nb\nc\n")
	r.reaches("a b")
	write(t, "s.csv", "name\nx\ny\n")
	r.halt()
	r.ends(bt.Success, "b c")
	r.bad = []string{"y"}
	r.ends(bt.Failure, "x y")
	assert.Equal(t, "ForEach failed at s.csv:3: Work failed", r.Root().Reason())
}

func TestATickDoesNotWaitForTheDisk(t *testing.T) {
	r := withFile(t, "name\na\n")
	for range 5 {
		status, _ := r.Tick()
		assert.Equal(t, bt.Running, status)
	}
	assert.Len(t, r.aside, 2, "one reading, and its end")
	assert.Equal(t, "ForEach is reading s.csv", r.Root().Reason())
}

func TestAFileThatIsBeingSavedIsWaitedFor(t *testing.T) {
	r := withFile(t, "name\nDo")
	r.tick()
	r.tick()
	write(t, "s.csv", "name\nDoor\nDesk\n")
	r.ends(bt.Success, "Door Desk")
}

func TestAReadingDoesNotOutliveAHalt(t *testing.T) {
	r := withFile(t, "name\na\n")
	r.ends(bt.Success, "a")
	r.tick()
	r.aside[0]()
	r.aside = r.aside[1:]
	r.halt()
	write(t, "s.csv", "name\nb\n")
	r.ends(bt.Success, "b")
}

func TestABadFileFailsTheRoundUntilItIsMended(t *testing.T) {
	const good = "name,x\nDoor,1.57\n"
	r := withFile(t, good)
	for text, why := range map[string]string{
		"name,x\nDoor,1.5":     "s.csv:2: the file now ends in the middle of this line",
		"name,x\nDesk,1\nDoor": "s.csv:3: this row has 1 cells",
		"label,x\nDoor,1\n":    `s.csv:1: there is no column "name"`,
		"":                     "s.csv:1: the file has no header",
	} {
		write(t, "s.csv", good)
		r.ends(bt.Success, "Door")
		write(t, "s.csv", text)
		r.ends(bt.Failure, "")
		assert.Contains(t, r.Root().Reason(), why)
		r.tick()
		assert.Empty(t, r.aside, "it is not read again at once")
	}
	require.NoError(t, os.Remove("s.csv"))
	r.ends(bt.Failure, "")
	assert.Equal(t, "s.csv: cannot read the file: no such file or directory", r.Root().Reason())
}

func TestAnotherFileIsAnotherRound(t *testing.T) {
	withFile(t, "name\na\nb\n")
	write(t, "t.yaml", "[name: x, name: y]")
	r := load(t, each(`file="{route}"`, `<Work on="{it.name}"/>`))
	r.set("route", "s.csv")
	r.reaches("a b")
	r.halt()
	r.set("route", "t.yaml")
	r.ends(bt.Success, "x y")
}

func TestValidationTriesTheRowsOnTheNodesThatReadThem(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("trees", 0o700))
	write(t, "trees/s.csv", "name,pose,limit,wait\nDoor,1;2;0,40,\nDesk,1;2,high,500\n")
	registry := (&rig{T: t}).registry()
	inFile := func(child string) string { return each(`file="s.csv"`, child) }
	const condition = `<RosCondition topic="t" type="std_msgs/Float64" `
	for _, c := range [][2]string{
		{inFile(`<Work on="{it.name}"/>`), ""},
		{inFile(`<Work on="{it.nme}"/>`), `ForEach: trees/s.csv:1: there is no column "nme"; did you mean "name"?`},
		{inFile(`<Script code="x := it.nme"/>`), `trees/s.csv:1: there is no column "nme"`},
		{inFile(`<NavigateToGoal goal="{it.pose}"/>`), `trees/s.csv:3: NavigateToGoal (trees/t.xml:1) cannot use {it.pose}: "1;2" is not a pose`},
		{inFile(`<SubTree ID="Go" to="{it.pose}"/>`), `trees/s.csv:3: NavigateToGoal (trees/t.xml:1) cannot use {it.pose}`},
		{inFile(`<RosPublish topic="t" type="std_msgs/Float64" message.data="{it.limit}"/>`), `trees/s.csv:3: RosPublish (trees/t.xml:1) cannot use {it.limit}`},
		{inFile(`<ScriptCondition code="3 &lt; it.limit"/>`), `trees/s.csv:3: ScriptCondition (trees/t.xml:1) cannot use {it.limit}: the string "high" is not a number`},
		{inFile(condition + `expression="data &lt; most" var.most="{it.limit}"/>`), `trees/s.csv:3: RosCondition (trees/t.xml:1) cannot use {it.limit}`},
		{inFile(condition + `expression="data &lt; s.limt" var.s="{it}"/>`), `there is no column "limt"`},
		{inFile(`<ScriptCondition code="it.name &lt; 'E' &amp;&amp; it.limit != ''"/>`), ""},
		{inFile(`<Sleep msec="{it.wait}"/>`), "trees/s.csv:2: Sleep"},
		{inFile(`<Sleep msec="{it.wait}" _skipIf="it.name == 'Door'"/>`), ""},
		{each(`file="gone.csv"`, work), "ForEach: trees/gone.csv: cannot read the file"},
		{each(`items="1;2;0"`, `<NavigateToGoal goal="{it}"/>`), `item 1: NavigateToGoal (trees/t.xml:1) cannot use {it}`},
		{each(`items="a;b"`, `<Sequence><Script code="it := '1;2;0'"/><NavigateToGoal goal="{it}"/></Sequence>`), ""},
		{inFile(`<Work on="{it.name}" _skipIf="!it.name"/>`), `s.csv:2: Work (trees/t.xml:1) cannot use {it.name}: the string "Door" is neither true nor false`},
		{`<Sequence>` + each(`file="s.csv" skip_failed="true" skipped="{left}"`, work) + `<Script code="r := join(s in left: s.title)"/></Sequence>`, `there is no column "title"`},
		{each(`items="a"`, each(`items="b"`, work)), "would overwrite its item {it}"},
		{each(``, work), `needs either the port "items" or the port "file"`},
		{each(`items="a" file="s.csv"`, `<AlwaysSuccess/>`), `needs either the port "items" or the port "file"`},
		{each(`items="a" skipped="{s}"`, work), "{s} is always empty"},
	} {
		xml := `<root BTCPP_format="4"><BehaviorTree ID="Main">` + c[0] + `</BehaviorTree><BehaviorTree ID="Go"><NavigateToGoal goal="{to}"/></BehaviorTree></root>`
		_, problems := btxml.Load("trees/t.xml", []byte(xml), btxml.Options{Registry: registry, MainTree: "Main"})
		if assert.Contains(t, problems.Error(), c[1], c[0]); c[1] == "" {
			assert.Empty(t, problems, c[0])
		}
	}
}
