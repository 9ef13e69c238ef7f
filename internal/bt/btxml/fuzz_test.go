package btxml_test

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/alloctest"
	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/loop"
)

// A file, which may include i.xml, has each of its problems at one of its lines. Whatever passes the checks
// can be built in about the memory that its weight says, and ticked and halted without a panic.
func FuzzLoad(f *testing.F) {
	f.Add(`<ReactiveFallback><ScriptCondition code="a:=1;a>2"/><Repeat num_cycles="-1"><Sleep msec="0" _post="b:=1"/></Repeat></ReactiveFallback>`, "")
	f.Add(root(3, tree("A", `<Switch2 variable="{v}" case_1="1"><SubTreePlus ID="B" v="1" __autoremap="1"/><B/><RoundRobin/></Switch2>`), tree("B", `<RecoveryNode/>`)), "")
	f.Add(root(4, tree("A", `<TryCatch><SubTree ID="B" x="{@y}"/><Parallel><X/></Parallel></TryCatch>`), tree("B", `<LoopInt queue="1;2" value="{x}"><SetBlackboard value="{x}" output_key="z"/></LoopInt>`)), "")
	f.Add("\ufeff<?xml version='1.0'?>\r\n<!-- a -- b -->\n"+root(4, `<include path="i.xml"/>`, tree("A", "<Sequence>\n<SubTree ID='B' _autoremap='1'/>\n<SubTree ID='B' name='b' n='{=}'/></Sequence>")),
		root(4, tree("B", `<Timeout msec="{n}" _while="n > 0 && 1 < 2"><Action ID="Beep" out="{o}"/></Timeout>`),
			`<TreeNodesModel><SubTree ID="B"><input_port name="n" default="5"/></SubTree><Action ID="Beep"><output_port name="out"/></Action></TreeNodesModel>`))
	f.Add(doubling(3, `<Script code="a := 'x' .. 1"/>`, ""), "")
	// The shortest use of each node type, since a search would hardly come on its name.
	for _, spec := range registry().Specs() {
		ports, children := "", map[bt.Kind]string{bt.KindDecorator: "<Sleep msec='1'/>", bt.KindControl: "<AlwaysFailure/><Sleep msec='1'/>"}[spec.Kind]
		for _, p := range spec.Ports {
			if p.Required {
				ports += fmt.Sprintf(` %s="1"`, p.Name)
			}
		}
		f.Add(fmt.Sprintf("<%s%s>%s</%[1]s>", spec.Name, ports, children), "")
	}
	f.Fuzz(func(t *testing.T, xml, included string) {
		files := fstest.MapFS{"t.xml": {Data: []byte(xml)}, "i.xml": {Data: []byte(included)}}
		doc, problems := btxml.LoadFile("t.xml", btxml.Options{AllowUnknown: true, Lenient: true, ReadFile: files.ReadFile})
		for _, p := range problems {
			require.Contains(t, files, p.File)
			require.True(t, p.Line >= 0 && p.Line <= 1+len(files[p.File].Data) && p.Message != "", p)
		}
		var built *bt.Tree
		var err error
		clock := loop.NewVirtual()
		allocated := alloctest.Bytes(func() { built, err = doc.Instantiate("", nil, clock) })
		if err != nil {
			require.ErrorAs(t, err, new(btxml.Diagnostics))
			return
		}
		require.NoError(t, problems.Err())
		weight := 0
		for i, n := range built.Nodes() {
			require.Equal(t, i+1, n.UID())
			weight += int(n.Element().Weight()) + len(n.Instance().Path)
		}
		require.Less(t, allocated, 2<<20+3*weight)
		for range 3 {
			_, err := built.Tick()
			require.NotContains(t, fmt.Sprint(err), "runtime error")
			require.NotEmpty(t, built.Root().Account())
			clock.RunFor(1e6)
		}
		require.NotContains(t, fmt.Sprint(built.Close()), "runtime error")
		require.Empty(t, built.Running())
	})
}
