package listfile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"bt_executor/internal/listfile"
	"bt_executor/internal/literal"
)

var wanted = []listfile.Column{{Name: "name", Text: true}, {Name: "pose"}, {Name: "max_temp"}}

// read shows the wanted cells of each row, or else the errors.
func read(name, text string) string {
	list, err := listfile.Parse(name, []byte(text), wanted)
	if err != nil {
		return err.Error()
	}
	var rows []string
	for _, item := range list.Items {
		row := item.(literal.Record)
		rows = append(rows, fmt.Sprintf("%v %v %v", row["name"], row["pose"], row["max_temp"]))
	}
	return strings.Join(rows, " | ")
}

const (
	clean  = "name,x,y,yaw,max_temp\n0042,1.5,2,1.571,40.5\nTür,-3,0.25,0,80\n"
	german = "name;x;y;yaw;max_temp\n0042;1,5;2;1,571;40,5\nTür;-3;0,25;0;80\n"
	rows   = "0042 1.5;2;1.571 40.5 | Tür -3;0.25;0 80"
)

func TestASpreadsheetsHabitsGiveTheSameRows(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(german, ";", "\t"))
	require.NoError(t, err)
	for habit, text := range map[string]string{
		"none":                  clean,
		"decimal commas":        german,
		"a sep line":            "sep=;\r\n" + german,
		"tabs in UTF-16":        utf16,
		"a byte-order mark":     "\ufeff" + clean,
		"CRLF":                  strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                    strings.ReplaceAll(clean, "\n", "\r"),
		"no last line break":    strings.TrimSpace(clean),
		"empty rows":            "\n,,,,\n" + strings.ReplaceAll(clean, "\n", "\n \n,,,,\n"),
		"spaces":                strings.ReplaceAll(clean, ",", " , "),
		"letter case":           strings.Replace(clean, "name,x,y,yaw,max_temp", "NAME,X,Y,Yaw,Max Temp", 1),
		"a title":               "Round A, floor 2; by \"Kim, 5 May, v2, final, checked\nExported:;2026;;;\n\n" + german,
		"a row left out":        clean + "# Boiler,6.5,1,0,80\n",
		"a wrapped header":      strings.Replace(clean, "max_temp", "\"Max\ntemp\"", 1),
		"a year for a name":     strings.Replace(strings.ReplaceAll(clean, "\n", ",\n"), ",\n", ",2024\n", 1),
		"an empty column":       strings.ReplaceAll(clean, "\n", ",\n"),
		"a pose column":         "name,pose,max_temp\n0042,1.5;2;1.571,40.5\nTür,-3;0.25;0,80\n",
		"quoted poses":          "name;pose;max_temp\n0042;\"1,5;2;1,571\";40,5\nTür;\"-3;0,25;0\";80\n",
		"quoted decimal commas": "name,x,y,yaw,max_temp\n0042,\"1,5\",2,\"1,571\",\"40,5\"\nTür,-3,\"0,25\",0,80\n",
		"notes":                 "note,name,x,y,yaw,max_temp\n\"1,234\",0042,1.5,2,1.571,40.5\n\"two\nlines\",Tür,-3,0.25,0,80\n",
	} {
		assert.Equal(t, rows, read("s.csv", text), habit)
	}
}

func TestYAMLGivesTheSameRows(t *testing.T) {
	for _, text := range []string{
		"- {name: 0042, pose: 1.5;2;1.571, max_temp: 40.5}\n- {name: Tür, pose: -3;0.25;0, max_temp: 80}\n",
		"- {name: 0042, pose: {x: 1.5, y: 2, yaw: 1.571}, max_temp: 40.5}\n- {name: Tür, x: -3, y: 0.25, yaw: 0, max_temp: 80}\n",
		"\ufefftitle: Round A\r\nstations:\r\n- Name: '0042'\r\n  X: 1,5\r\n  y: 2\r\n  yaw: 1,571\r\n  Max Temp: 40,5\r\n- {name: Tür, x: -3, y: '0.25', yaw: 0, max_temp: 80}",
	} {
		assert.Equal(t, rows, read("s.yaml", text))
	}
}

func TestWhatCouldBeMisreadIsRefusedWithItsLine(t *testing.T) {
	const head = "name,x,y,yaw,max_temp\n"
	for text, want := range map[string]string{
		"":                                                 "s.csv:1: the file has no header",
		"a,1,2,0,40\n":                                     `s.csv:1: there is no column "name"`,
		"Round A\nname,x,y,yaw,max_tmp\n":                  `s.csv:2: there is no column "max_temp"; did you mean "max_tmp"?`,
		"name,x,y,theta,max_temp\n":                        `s.csv:1: there is no column "pose", nor x, y and yaw`,
		"name,x,y,yaw,max_temp,X\n":                        `s.csv:1: two columns are called "x"`,
		head + "\na,1,2,0":                                 "s.csv:3: this row has 4 cells, but the header has 5; the file may be half saved",
		head + "a,1,5,2,0,\n":                              "s.csv:2: this row has 6 cells, but the header has 5; put quotes around a cell that has a ',' in it",
		"name;pose;max_temp\na;1;2;0;40\n":                 "s.csv:2: this row has 5 cells, but the header has 3; put quotes around a cell that has a ';' in it, such as a pose",
		"name,x,y,yaw,max_temp,\na,1,5,2,0,40\n":           `s.csv:2: "40" stands in column 6, which has no name`,
		head + "\"a,1,2,0,40\nb,1,2,0,40\n":                "s.csv:2: a quote is out of place or never closed",
		head + "T\xfcr,1,2,0,40\n":                         "s.csv:2: this line is not UTF-8",
		head + "#Boiler,1,2,0,40\n":                        `s.csv:2: "#Boiler" may be a name or a comment`,
		head + "a,1,2,0,\"left\nb,1,2,0,40\nc,1,2,0,3\"\n": "s.csv:2: a quote here takes in the rows after it",
		"name,pose,max_temp\na,1;0;90,40\n":                "s.csv:2: the pose's yaw: 90 is more than a full turn",
		"name;x;y;yaw;max_temp\na;1;2;0;1.200\n":           "s.csv:2: column max_temp: 1.200 can be read in two ways",
		head + "a,1,two,0,40\n":                            `s.csv:2: column y: "two" is not a number`,
		head + "a,1,,0,40\n":                               `s.csv:2: column y: "" is not a number`,
		head + "a,nan,2,0,40\n":                            `s.csv:2: column x: "nan" is not a number`,
		head + "a,1,2,90,40\n":                             "s.csv:2: column yaw: 90 is more than a full turn; write it in radians",
		head + "a,1,2,0,\"1,234\"\n":                       "s.csv:2: column max_temp: 1,234 can be read in two ways; write 1234, or 1,2340 if it has decimals",
		german + "b;1;2;0;1.234\n":                         "s.csv:4: column max_temp: 1.234 can be read in two ways",
		german + "b;1;2;0;1.234,5\n":                       "s.csv:4: column max_temp: write 1.234,5 with nothing between its thousands",
	} {
		assert.Contains(t, read("s.csv", text), want)
	}
	for text, want := range map[string]string{
		"# nothing\n":                    "s.yml:1: the file is empty",
		"stations:\n":                    "s.yml:1: the file must hold one list",
		"- {name: a, x: 1,5, y: 2}\n":    `s.yml:1: "5" stands alone`,
		"- {name: a, Name: b}\n":         `s.yml:1: "name" is given twice`,
		"- {name: a, pose: 1;2;0}\n- \n": "s.yml:2: this item is empty",
		"- {name: a, pose: 1;2":          "this is not YAML",
	} {
		assert.Contains(t, read("s.yml", text), want)
	}
}

func TestAColumnIsNamedAsItIsWanted(t *testing.T) {
	list, err := listfile.Parse("s.csv", []byte("Title\n\nMAXTEMP,Door Code\n4,007\n"), []listfile.Column{{Name: "maxTemp"}})
	require.NoError(t, err)
	assert.Equal(t, literal.Bare("4"), list.Items[0].(literal.Record)["maxTemp"])
	assert.Equal(t, literal.Bare("007"), list.Items[0].(literal.Record)["door_code"])
	assert.Equal(t, []int{4}, list.Lines)
}

func TestAPoseTakesTheFrameOfItsRow(t *testing.T) {
	assert.Equal(t, "a 0;odom;1;2;0;0;0;0;1 5 | b 3;4;0 5", read("s.csv", "name,x,y,yaw,frame,max_temp\na,1,2,0,odom,5\nb,3,4,0,,5\n"))
	for name, text := range map[string]string{
		"s.csv": "name,pose,frame_id,max_temp\na,1;2;0,odom,5\n", "s.yaml": "frame: odom\nstations: [{name: a, pose: [1, 2, 0], max_temp: 5}]",
	} {
		assert.Equal(t, "a 0;odom;1;2;0;0;0;0;1 5", read(name, text))
	}
}

func TestANameIsNoNumber(t *testing.T) {
	assert.Equal(t, "1,2 1.5;2;1.571 5 | 1.101 0;0;0 5 | #3 0;0;0 5", read("s.csv", "name;x;y;yaw;max_temp\n1,2;1,5;2;1,571;5\n1.101;0;0;0;5\n#3;0;0;0;5\n"))
}

func TestLimits(t *testing.T) {
	const head, row = "name,pose,max_temp\n", "a,1;2;0,3\n"
	assert.NotContains(t, read("s.csv", head+strings.Repeat(row, listfile.MaxRows)), "s.csv")
	assert.Equal(t, "s.csv:10002: the list has more than 10000 rows or 100000 cells, which is the limit", read("s.csv", head+strings.Repeat(row, listfile.MaxRows+1)))
	assert.Equal(t, "s.csv:1: the file is larger than 1 MiB", read("s.csv", strings.Repeat(" ", listfile.MaxSize+1)))
	assert.Len(t, strings.Split(read("s.csv", head+strings.Repeat("a\n", 50)), "\n"), 10)
}

func TestOnlyAPlainFileIsRead(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "folder.csv"), 0o700))
	for name, want := range map[string]string{"folder.csv": "not a plain file", "gone.csv": "no such file", "s.xlsx": "save a spreadsheet as CSV"} {
		_, err := listfile.Read(filepath.Join(dir, name))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(clean)
	f.Add(german)
	f.Add("- {name: a, pose: [1, 2, 0], max_temp: 1}")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"s.csv", "s.yaml"} {
			list, _ := listfile.Parse(name, []byte(text), wanted)
			require.Len(t, list.Lines, len(list.Items))
		}
	})
}
