package printable_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/printable"
)

func TestOnlyAJoinStartsAnotherLine(t *testing.T) {
	a, b := errors.New("a\nforged"), errors.New("b\x1b")
	for _, c := range []struct {
		err  error
		want []string
	}{
		{a, []string{`a\nforged`}},
		{errors.Join(a, errors.Join(b, b)), []string{`a\nforged`, `b\x1b`, `b\x1b`}},
		{fmt.Errorf("in\n: %w; see\n", errors.Join(a, b)), []string{`in\n: a\nforged`, `b\x1b; see\n`}},
		{fmt.Errorf("%w: %w", a, b), []string{`a\nforged: b\x1b`}},
	} {
		assert.Equal(t, c.want, printable.Lines(c.err))
	}
}
