package btxml_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
)

// inFolder writes files to the folder trees, beside which the test then works.
func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		path := filepath.Join("trees", name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	}
}

func loadFolder(opts btxml.Options) (*btxml.Document, string) {
	opts.Registry = registry()
	doc, problems := btxml.LoadFile("trees", opts)
	return doc, problems.Error()
}

func naming(main string, parts ...string) string {
	return `<root BTCPP_format="4" main_tree_to_execute="` + main + `">` + strings.Join(parts, "") + "</root>"
}

func TestAFolderIsReadWithoutWhatIsNoTree(t *testing.T) {
	mission := root(4, tree("Mission", "<Sequence>"+calls("Dock")+calls("wave")+"</Sequence>"))
	inFolder(t, map[string]string{
		"mission.xml": mission, "skills/Dock.XML": root(4, tree("Dock", "<IsNear/>")), "wave.xml": "<Drive/>",
		"mission.xml~": mission, "mission.xml.bak": mission, "#mission.xml#": mission, "._mission.xml": "\x00", ".git/mission.xml": mission,
		"README.md": "# Trees", "package.xml": "<package><name>trees</name></package>", "go.launch.xml": `<launch><include file="x"/></launch>`,
		"empty.xml/notes.txt": "",
	})
	require.NoError(t, os.Symlink("mission.xml", "trees/today.xml"))
	require.NoError(t, os.Symlink(".", "trees/again"))
	doc, problems := loadFolder(btxml.Options{})
	assert.Empty(t, problems)
	assert.Equal(t, []string{"Mission", "Dock", "wave"}, doc.TreeIDs())
	assert.Equal(t, "Mission", doc.MainTree())
}

func TestAFileOfTheFolderThatIsIncludedIsReadOnceAndAsIncluded(t *testing.T) {
	inFolder(t, map[string]string{"a.xml": `<root main_tree_to_execute="Spare">` + tree("Part", "<IsNear/>") + tree("Spare", "<IsNear/>") + "</root>"})
	whole, err := filepath.Abs("trees/a.xml")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile("trees/b.xml", []byte(naming("Main", `<include path="`+whole+`"/>`, tree("Main", calls("Part")))), 0o644))
	doc, problems := loadFolder(btxml.Options{})
	assert.Empty(t, problems)
	assert.Equal(t, "Main", doc.MainTree())
	part, err := doc.Root("Part")
	require.NoError(t, err)
	assert.Equal(t, bt.Format4, part.Format)
}

func TestTheMainTreeOfAFolder(t *testing.T) {
	a, callsA, b := tree("A", "<IsNear/>"), tree("B", calls("A")), tree("B", "<IsNear/>")
	for name, c := range map[string]struct{ a, b, given, want string }{
		"the only one that is named":      {naming("A", a), root(4, b), "", "A"},
		"named in each, as Groot does":    {naming("A", a), naming("B", callsA), "", "B"},
		"two that are named":              {naming("A", a), naming("B", b), "", ""},
		"named, but part of another file": {naming("A", a), root(4, callsA), "", ""},
		"two that nothing calls":          {root(4, a), root(4, b), "", ""},
		"the parameter":                   {naming("A", a), naming("B", callsA), "A", "A"},
	} {
		inFolder(t, map[string]string{"a.xml": c.a, "b.xml": c.b})
		doc, problems := loadFolder(btxml.Options{MainTree: c.given})
		assert.Empty(t, problems, name)
		if assert.Equal(t, c.want, doc.MainTree(), name); c.want == "" {
			_, err := doc.Root("")
			assert.EqualError(t, err, "trees: it is not clear which of the folder's trees to run (A, B); name one in the parameter main_tree")
		}
	}
}

func TestACopyOfATreeInAFolderIsNotGuessedAt(t *testing.T) {
	dock := root(4, tree("Dock", "<IsNear/>"))
	inFolder(t, map[string]string{"dock.xml": dock, "old/dock.xml": dock, "main.xml": root(4, tree("Main", calls("Dock")), tree("Other", "<IsNear/>"))})
	const clash = `trees/dock.xml:1 has a tree "Dock" too; rename one, or take it out of the folder`
	_, problems := loadFolder(spareMain)
	assert.Equal(t, "trees/old/dock.xml:1: "+clash, problems)
	_, problems = loadFolder(btxml.Options{MainTree: "Other", AllowBroken: true})
	assert.Equal(t, `trees/old/dock.xml:1: warning: the tree "Dock" cannot run: `+clash, problems)
}

func TestBrokenXMLInAFolderMayBeTheMainTree(t *testing.T) {
	inFolder(t, map[string]string{"half.xml": "<root>", "main.xml": root(4, tree("Main", "<IsNear/>"))})
	const why = "<root> is never closed; the file ends without </root>"
	_, problems := loadFolder(btxml.Options{AllowBroken: true})
	assert.Equal(t, "trees/half.xml:1: "+why, problems)
	_, problems = loadFolder(spareMain)
	assert.Equal(t, "trees/half.xml:1: warning: the file is left out: "+why, problems)

	require.NoError(t, os.WriteFile("trees/main.xml", []byte(root(4, `<include path="half.xml"/>`, tree("Main", calls("Half")))), 0o644))
	_, problems = loadFolder(spareMain)
	assert.Equal(t, "trees/half.xml:1: "+why, problems)
}

func TestBadFolders(t *testing.T) {
	many := map[string]string{}
	for i := range btxml.MaxFiles + 1 {
		many[fmt.Sprint(i, ".xml")] = ""
	}
	for want, files := range map[string]map[string]string{
		"the folder has no tree file":          {"package.xml": "<package/>"},
		"holds more than 1000 XML files":       many,
		"the files include each other: trees/": {"a.xml": root(4, `<include path="b.xml"/>`), "b.xml": root(4, `<include path="a.xml"/>`)},
	} {
		inFolder(t, files)
		_, problems := loadFolder(spareMain)
		assert.Contains(t, problems, want)
	}
}
