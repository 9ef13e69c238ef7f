package rosmsg

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/alloctest"
)

// requireSurvives checks that a message which was accepted can be sent, and arrives the same.
func requireSurvives(t *testing.T, typ *Type, m Message) {
	payload, err := typ.Encode(m)
	require.NoError(t, err)
	again, err := typ.Decode(payload)
	require.NoError(t, err)
	require.Equal(t, exactly(m), exactly(again))
}

var placeInDefinition = regexp.MustCompile(`^p/msg/[TU]\.msg(?::(\d+))?: `)

// A definition, which may use a second one, is refused at one of its lines, or has a default that can be sent.
func FuzzDefinition(f *testing.F) {
	f.Add(mixed, "")
	f.Add("\ufeffstring[<=2] s ['a', \"b\"] # c\r\nT[] t\n---", "")
	f.Add("float32[2] f [1, nan]\nint8 X = -1\ntime t", "")
	f.Add("U[3] fixed\np/U[<=2] few\nU one", "wstring<=4 w 'é'\nbool[] b [true, 0]\nuint64[2] n\nstring[2] s")
	f.Add("U[99] a", "std_msgs/Header[9] h\nstring[] s [a, b]")
	f.Fuzz(func(t *testing.T, outer, inner string) {
		var typ *Type
		r := NewRegistry(nil)
		err := r.Define("p/U", inner)
		if err == nil {
			err = r.Define("p/T", outer)
		}
		if err == nil {
			typ, err = r.Message("p/T")
		}
		if err != nil {
			place := placeInDefinition.FindStringSubmatch(err.Error())
			require.NotNil(t, place, "%v", err)
			line, _ := strconv.Atoi(place[1])
			require.LessOrEqual(t, line, 1+strings.Count(lineEnds.Replace(outer+inner), "\n"))
			return
		}
		require.Len(t, typ.Hash(), len("RIHS01_")+64)
		if typ.Weight() < 1<<18 { // larger ones only slow the search
			require.Equal(t, typ.Weight(), Weight(typ.Zero()))
			requireSurvives(t, typ, typ.Zero())
			payload, _ := typ.Encode(nil)
			require.GreaterOrEqual(t, int64(len(payload)-headerSize), typ.minSize)
		}
	})
}

func FuzzLiteral(f *testing.F) {
	typ := define(f, mixed)
	for _, c := range goodLiterals {
		f.Add(c.path, c.text)
	}
	f.Fuzz(func(t *testing.T, path, text string) {
		target, err := typ.Field(path)
		if err != nil {
			return
		}
		v, err := target.Parse(text)
		if err != nil {
			return
		}
		m := typ.Zero()
		m.Set(path, v)
		got, ok := m.Get(path)
		require.True(t, ok)
		require.Equal(t, exactly(v), exactly(got))
		_, err = typ.Encode(m)
		require.NoError(t, err)
	})
}

// A payload costs memory in proportion to its length, whatever its counts claim, and what it decodes to can be sent on.
func FuzzDecode(f *testing.F) {
	all := samples(f)
	for i, s := range all {
		f.Add(uint8(i), unhex(f, s.Hex))
	}
	f.Fuzz(func(t *testing.T, which uint8, payload []byte) {
		typ := all[int(which)%len(all)].typ
		payload = slices.Clone(payload)
		var m Message
		var err error
		require.Less(t, alloctest.Bytes(func() { m, err = typ.Decode(payload) }), 2<<20+500*len(payload))
		if requireViewAgrees(t, typ, payload); err != nil {
			require.ErrorContains(t, err, typ.Name)
			return
		}
		requireSurvives(t, typ, m)
		before := exactly(m)
		clear(payload)
		require.Equal(t, before, exactly(m), "the message shares the payload's memory")
	})
}
