package verify_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/verify"
)

// verified explores a main tree, which may be followed by others, to the end.
func verified(t *testing.T, opts verify.Options, main string, others ...string) *verify.Result {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tree.xml")
	xml := `<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">` + main + `</BehaviorTree>` + strings.Join(others, "") + `</root>`
	require.NoError(t, os.WriteFile(path, []byte(xml), 0o600))
	var err error
	opts.Registry, err = sensingTypes()
	require.NoError(t, err)
	r, err := verify.Run(path, opts)
	require.NoError(t, err)
	require.Empty(t, r.Limit)
	return r
}

// culprits names the nodes that violate a property.
func culprits(r *verify.Result, kind verify.Kind) (names []string) {
	for _, v := range r.Properties[kind].Violations {
		for _, n := range v.Nodes {
			names = append(names, n.Name())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// spins writes each capital letter in braces as a leaf of that name that turns the robot.
var spins = strings.NewReplacer("{A}", `<Spin name="A" spin_dist="1"/>`, "{B}", `<Spin name="B" spin_dist="2"/>`).Replace

func TestWhatMayDriveInAnEmergency(t *testing.T) {
	const guarded = `<ReactiveFallback><CheckEmergency/>{A}</ReactiveFallback>`
	for main, want := range map[string][]string{
		guarded: nil,
		`<ReactiveSequence><Inverter><CheckEmergency/></Inverter>{A}</ReactiveSequence>`:                                 nil,
		`<ReactiveFallback><Sequence><CheckEmergency/><ForceSuccess>{B}</ForceSuccess></Sequence>{A}</ReactiveFallback>`: nil,   // its own branch
		`<ReactiveFallback><Sequence><CheckEmergency/>{B}</Sequence>{A}</ReactiveFallback>`:                              {"A"}, // once B fails
		`{A}`: {"A"},
		`<Fallback><CheckEmergency/>{A}</Fallback>`:                                                   {"A"},
		`<Sequence><Inverter><CheckEmergency/></Inverter>{A}</Sequence>`:                              {"A"},
		`<Sequence><ForceSuccess><CheckEmergency/></ForceSuccess>{A}</Sequence>`:                      {"A"},
		`<Sequence>` + guarded + `{B}</Sequence>`:                                                     {"B"},
		`<ReactiveFallback><Sequence><CheckBattery/>{B}</Sequence>` + guarded + `</ReactiveFallback>`: {"B"},
	} {
		assert.ElementsMatch(t, want, culprits(verified(t, verify.Options{}, spins(main)), verify.Stops), main)
	}
}

func TestTheOtherBuiltInProperties(t *testing.T) {
	loop := func(child string) string { return `<KeepRunningUntilFailure>` + child + `</KeepRunningUntilFailure>` }
	for _, c := range []struct {
		main     string
		kind     verify.Kind
		violated bool
	}{
		{`<Parallel>{A}{B}</Parallel>`, verify.Exclusive, true},
		{`<Parallel>{A}` + workLeaf + `</Parallel>`, verify.Exclusive, false},
		{`<ReactiveFallback><Sequence><CheckBattery/>{B}</Sequence>{A}</ReactiveFallback>`, verify.Exclusive, false},
		{`<Sequence>{A}` + loop(`<AlwaysSuccess/>`) + `</Sequence>`, verify.Finishes, true},
		{`<Sequence>{A}{B}</Sequence>`, verify.Finishes, false},
		// Each round ends as the last one did.
		{`<Sequence><Script code="n := 0"/>` + loop(`<ReactiveFallback><AsyncFallback><SetBlackboard output_key="n" value="{n}"/>{A}</AsyncFallback>`+
			loop(`<CheckEmergency/>`)+loop(loop(`{B}`))+`</ReactiveFallback>`) + `</Sequence>`, verify.Finishes, false},
		{`<Sequence><Script code="x := 'far'"/><Script code="y := x * 2"/></Sequence>`, verify.NoError, true},
		{`<Sequence><Script code="x := 1"/><Script code="y := x * 2"/></Sequence>`, verify.NoError, false},
	} {
		r := verified(t, verify.Options{Unguarded: true}, spins(c.main))
		assert.Equal(t, c.violated, r.Properties[c.kind].Violations != nil, c.main)
	}
}
