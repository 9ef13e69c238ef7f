package script

// SetAnswer is Set for a value that holds only for one goal or request. Retract takes it back.
func (c *Cell) SetAnswer(v Value) error {
	before := c.beforeAnswers
	if before == nil {
		before = new(c.value)
	}
	err := c.Set(v)
	if err == nil {
		c.beforeAnswers = before
	}
	return err
}

// HoldsAnswer reports whether the last write was a SetAnswer.
func (c *Cell) HoldsAnswer() bool { return c.beforeAnswers != nil }

// Retract replaces an answer with what the cell held before the answers, which may be no value.
func (c *Cell) Retract() {
	if c.HoldsAnswer() {
		c.Store(*c.beforeAnswers)
	}
}
