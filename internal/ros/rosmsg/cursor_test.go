package rosmsg

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// gather builds a value through a cursor, last parts first.
func gather(c *Cursor, at int) any {
	switch {
	case c.Shape != Single:
		items := make([]any, c.Count(at))
		for i := range slices.Backward(items) {
			items[i] = gather(c.Element(at, i))
		}
		return items
	case c.Kind == KindMessage:
		fields := Message{}
		for _, f := range slices.Backward(c.Type.Fields) {
			fields[f.Name] = gather(c.Member(at, f.Name))
		}
		return fields
	}
	return c.Decode(at)
}

func requireCursorAgrees(t *testing.T, view *View, whole Message) {
	got := gather(view.Cursor(), 0).(Message)
	for _, path := range pathsIn(whole, "") {
		a, _ := whole.Get(path)
		b, _ := got.Get(path)
		require.Equal(t, fmt.Sprint(a), fmt.Sprint(b), path)
	}
}

func TestACursorFindsItsWayPastLongValues(t *testing.T) {
	r := NewRegistry(nil)
	require.NoError(t, r.Define("p/msg/Inner", "string[] names\nfloat64 x"))
	require.NoError(t, r.Define("p/msg/Outer", "Inner[] list\nint16 last"))
	typ, err := r.Message("p/msg/Outer")
	require.NoError(t, err)
	var list []Message
	for i := range 3 * fewElements {
		list = append(list, Message{"names": slices.Repeat([]string{strings.Repeat("x", 9*i)}, i), "x": i})
	}
	payload, err := typ.Encode(Message{"list": list, "last": 7})
	require.NoError(t, err)
	requireViewAgrees(t, typ, payload)
}
