package rosmsg

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pathsIn lists every path into a value, and some that lead nowhere.
func pathsIn(v any, path string) []string {
	paths := []string{path, path + ".none", path + "[0]"}
	if m, ok := v.(Message); ok {
		for name, inner := range m {
			if path != "" {
				name = path + "." + name
			}
			paths = append(paths, pathsIn(inner, name)...)
		}
	} else if array := reflect.ValueOf(v); array.Kind() == reflect.Slice {
		paths = append(paths, fmt.Sprintf("%s[%d]", path, array.Len()))
		for i := max(0, array.Len()-4); i < array.Len(); i++ {
			paths = append(paths, pathsIn(array.Index(i).Interface(), fmt.Sprintf("%s[%d]", path, i))...)
		}
	}
	return paths
}

func requireViewAgrees(t *testing.T, typ *Type, payload []byte) {
	whole, wholeErr := typ.Decode(payload)
	view, err := typ.View(payload)
	if wholeErr != nil {
		require.EqualError(t, err, wholeErr.Error())
		return
	}
	require.NoError(t, err)
	require.NotNil(t, view)
	requireCursorAgrees(t, view, whole)
	for _, path := range pathsIn(whole, "") {
		want, wanted := whole.Get(path)
		got, found := view.Get(path)
		kept, _ := view.Read.Get(path)
		const exactly = "%#v" // NaN equals itself in print
		if wanted != found || fmt.Sprintf(exactly, want) != fmt.Sprintf(exactly, got) || (kept == nil) != (got == nil) {
			require.Failf(t, "the view differs", "%s of %x is %#v, not %#v", path, payload, got, want)
		}
	}
}

func TestAViewGivesAndRefusesWhatDecodingDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, s := range samples(t) {
		t.Run(s.Name, func(t *testing.T) {
			payload := unhex(t, s.Hex)
			requireViewAgrees(t, s.typ, payload)
			for range 20 {
				requireViewAgrees(t, s.typ, payload[:random.IntN(len(payload))])
				damaged := slices.Clone(payload)
				damaged[random.IntN(len(payload))] ^= 1 << random.IntN(8)
				requireViewAgrees(t, s.typ, damaged)
			}
		})
	}
}

func TestAViewPassesOverEveryAlignment(t *testing.T) {
	r := NewRegistry(nil)
	require.NoError(t, r.Define("p/msg/None", ""))
	require.NoError(t, r.Define("p/msg/Odd", "uint8 a\nfloat64 b\nuint16[3] c\nNone d"))
	require.NoError(t, r.Define("p/msg/Outer", "uint8[] shift\nOdd[3] fixed\nfloat64[] empty\nOdd[] list\nstring<=3[] names\nwstring wide\nint16 last"))
	typ, err := r.Message("p/msg/Outer")
	require.NoError(t, err)
	for shift := range maxAlignment {
		payload, err := typ.Encode(Message{"shift": make([]byte, shift), "list": []Message{{"a": 1}, {"b": 2}}, "names": []string{"a", "bcd"}, "wide": "é", "last": shift})
		require.NoError(t, err)
		requireViewAgrees(t, typ, payload)
	}
}

func longPath(t testing.TB) (*Type, []byte) {
	typ, err := Embedded().Message("nav_msgs/msg/Path")
	require.NoError(t, err)
	poses := slices.Repeat([]Message{{"header": Message{"frame_id": "map"}, "pose": Message{"position": Message{"x": 2.0}}}}, 10_000)
	payload, err := typ.Encode(Message{"poses": poses})
	require.NoError(t, err)
	return typ, payload
}

func TestAViewMakesOnlyWhatIsAskedFor(t *testing.T) {
	typ, payload := longPath(t)
	assert.Less(t, testing.AllocsPerRun(1, func() {
		view, _ := typ.View(payload)
		x, _ := view.Get("poses[9999].pose.position.x")
		if x != 2.0 {
			t.Error(x)
		}
	}), 20.0)
}

func BenchmarkViewOfAPath(b *testing.B) {
	typ, payload := longPath(b)
	for b.Loop() {
		view, _ := typ.View(payload)
		view.Get("poses[9999].pose.position.x")
	}
}
