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

// BeforeAnswers returns what Retract would write, and whether it would.
func (c *Cell) BeforeAnswers() (Value, bool) {
	if !c.HoldsAnswer() {
		return Value{}, false
	}
	return *c.beforeAnswers, true
}

// StoreAnswer is Store for an answer that has replaced before.
func (c *Cell) StoreAnswer(v, before Value) {
	c.Store(v)
	c.beforeAnswers = &before
}
