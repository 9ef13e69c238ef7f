package seats_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/monitor/seats"
)

type client struct {
	name   string
	closed *string
}

func (c client) Close() error {
	*c.closed += c.name
	return nil
}

func TestWhoIsDisplacedFromTwoSeats(t *testing.T) {
	for script, want := range map[string]string{ // "a" is seated, and "-a" leaves
		"a b":        "",
		"a b c d":    "ab",
		"a a a b":    "",
		"a b a c":    "b",
		"a b -b c":   "",
		"a b c -a d": "ab",
	} {
		room, closed := seats.NewRoom(2), ""
		for step := range strings.FieldsSeq(script) {
			if name, leaves := strings.CutPrefix(step, "-"); leaves {
				room.Leave(client{name, &closed})
			} else {
				room.Seat(client{name, &closed})
			}
		}
		assert.Equal(t, want, closed, script)
	}
}
