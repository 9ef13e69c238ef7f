package scenario

import (
	"io"
	"strconv"
	"strings"

	"github.com/beevik/etree"

	"bt_executor/internal/printable"
)

// WriteJUnit writes results as JUnit XML, with a suite for each file.
func WriteJUnit(w io.Writer, results []*Result) error {
	document := etree.NewDocument()
	document.CreateProcInst("xml", `version="1.0" encoding="UTF-8"`)
	root := document.CreateElement("testsuites")
	var suite *etree.Element
	for i, r := range results {
		if i == 0 || r.File != results[i-1].File {
			suite = root.CreateElement("testsuite")
			suite.CreateAttr("name", printable.Line(r.File))
		}
		test := suite.CreateElement("testcase")
		test.CreateAttr("name", printable.Line(r.Name))
		test.CreateAttr("classname", printable.Line(r.File))
		test.CreateAttr("file", printable.Line(r.File))
		test.CreateAttr("line", strconv.Itoa(r.Line))
		test.CreateAttr("time", strconv.FormatFloat(r.Took.Seconds(), 'f', 3, 64))
		if problems := r.Problems(); len(problems) > 0 {
			problem := test.CreateElement("failure")
			if r.Err != nil {
				problem.Tag = "error"
			}
			problem.CreateAttr("message", problems[0])
			problem.SetText(strings.Join(problems, "\n"))
		}
	}
	for _, group := range append(root.ChildElements(), root) {
		for _, count := range [][2]string{{"tests", "testcase"}, {"failures", "failure"}, {"errors", "error"}} {
			group.CreateAttr(count[0], strconv.Itoa(len(group.FindElements(".//"+count[1]))))
		}
	}
	document.Indent(2)
	_, err := document.WriteTo(w)
	return err
}
