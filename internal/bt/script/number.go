package script

// Equal reports whether two values are the same text or the same number, however it is written:
// '1.0' equals '1' and 1. Whole numbers are compared exactly, and others within 1.2e-7.
func Equal(a, b Value) bool {
	if a.kind == String && b.kind == String && a.text() == b.text() {
		return true
	}
	i, errI := a.AsInt()
	j, errJ := b.AsInt()
	if errI == nil && errJ == nil {
		return i == j
	}
	x, errX := a.AsDouble()
	y, errY := b.AsDouble()
	return errX == nil && errY == nil && compareNumbers(opEqual, x, y)
}
