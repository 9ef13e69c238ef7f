package script

// watch is a link in the list of what follows a cell.
type watch struct {
	written func()
	next    *watch
}

// AfterWrite has f called after each write to the cell, for as long as that lives. f must not write to it.
func (c *Cell) AfterWrite(f func()) { c.watches = &watch{f, c.watches} }

func (c *Cell) tell() {
	for w := c.watches; w != nil; w = w.next {
		w.written()
	}
}
