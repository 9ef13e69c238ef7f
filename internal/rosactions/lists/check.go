package lists

import (
	"errors"
	"fmt"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/script"
	"bt_executor/internal/listfile"
	"bt_executor/internal/printable"
)

const maxErrors = 10 // of one list

func checkPorts(c *bt.Check) {
	items, given := c.Attr("items")
	file, _ := c.Attr("file")
	if file != "" && items != "" || file == "" && !given {
		c.Errorf(`ForEach needs either the port "items" or the port "file"`)
	}
	skipFailed, known := bt.Literal[bool](c.Element, "skip_failed")
	if b, _ := c.Binding("skipped"); b.Key != "" && known && !skipFailed {
		c.Warnf(`{%s} is always empty, since ForEach skips nothing; add skip_failed="true"`, b.Key)
	}
}

// checkItems tries a list that is known at load on the nodes that will read its items.
func checkItems(c *bt.Check) (work int) {
	name, _ := bt.Literal[string](c.Element, "file")
	list, written := bt.Literal[bt.List](c.Element, "items")
	u := usesOf(c.Element)
	var err error
	switch {
	case u.inner != nil:
		err = fmt.Errorf("%s (%s:%d) would overwrite its item {%s}; give each loop a key of its own", u.inner.Name, u.inner.File, u.inner.Line, u.key)
	case name != "":
		err = u.checkFile(c, beside(c.Element, name))
	case written:
		err = u.try(list, func(i int) string { return fmt.Sprint("item ", i+1) })
	}
	if err != nil {
		for _, line := range printable.Lines(err) {
			c.Errorf("%s: %s", c.Name, line)
		}
	}
	return u.work
}

func (u *uses) checkFile(c *bt.Check, path string) error {
	data, err := listfile.Read(path)
	if err != nil {
		return err
	}
	u.work += len(data)
	list, err := u.parse(path, data)
	if err == nil && len(list.Items) == 0 {
		c.Warnf("%s: %s has no rows", c.Name, path)
	}
	return err
}

// parse reads a file, and refuses it unless all its rows will do.
func (u *uses) parse(path string, data []byte) (listfile.List, error) {
	rows, err := listfile.Parse(path, data, u.columns())
	if err != nil {
		return rows, err
	}
	list, _ := bt.ListOf(script.ValueOf(rows.Items)) // it is one
	return rows, u.try(list, func(i int) string { return fmt.Sprintf("%s:%d", path, rows.Lines[i]) })
}

// try reports the items that a node could not read.
func (u *uses) try(list bt.List, where func(item int) string) error {
	var errs []error
	for i := 0; i < list.Len() && len(errs) < maxErrors && u.work < maxWork; i++ {
		item := list.Item(i)
		for _, use := range u.all {
			u.work += trialWork
			if err := use.try(item); err != nil {
				errs = append(errs, fmt.Errorf("%s: %s (%s:%d) cannot use {%s%s}: %w", where(i), use.element.Name, use.element.File, use.element.Line, u.key, use.path, err))
				break
			}
		}
	}
	return errors.Join(errs...)
}
