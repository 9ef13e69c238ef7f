package conditions_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/leaftest"
)

// each makes a tree that ticks every one of some conditions.
func each(conditions ...string) string {
	return `<Sequence><ForceSuccess>` + strings.Join(conditions, `</ForceSuccess><ForceSuccess>`) + `</ForceSuccess></Sequence>`
}

// verdicts ticks, and spells the result of each condition.
func verdicts(r *leaftest.Rig) (spelt string) {
	r.Tick()
	for _, n := range r.Tree().Nodes() {
		if n.Kind() == bt.KindCondition {
			spelt += n.Last().String()[:1]
		}
	}
	return spelt
}

func TestAReloadGivesEachConditionItsOwnVerdict(t *testing.T) {
	const (
		deep, half = `<CheckBattery threshold="0.1" resume="0.9"/>`, `<CheckBattery threshold="0.5"/>`
		near, far  = `<CheckObstacle distance="0.3" clear_distance="2"/>`, `<CheckObstacle distance="1.5"/>`
	)
	for name, c := range map[string]struct {
		before []string
		values []float64
		after  []string
		want   string
	}{
		"the same two":         {[]string{deep, half}, []float64{0.4}, []string{deep, half}, "FS"},
		"reordered":            {[]string{deep, half}, []float64{0.4}, []string{half, deep}, "SF"},
		"inserted":             {[]string{half}, []float64{0.4}, []string{deep, half}, "FS"},
		"only the first is on": {[]string{deep, half}, []float64{0.1, 0.6}, []string{half, deep}, "FS"},
		"renamed":              {[]string{deep}, []float64{0.1, 0.6}, []string{`<CheckBattery name="Flat" threshold="0.10" resume="0.9"/>`}, "S"},
		"a name that has moved": {[]string{`<CheckBattery name="A" threshold="0.5"/>`}, []float64{0.4},
			[]string{`<CheckBattery name="A" threshold="0.1" resume="0.9"/>`}, "F"},
		"a threshold that it had passed": {[]string{half}, []float64{0.1, 0.4}, []string{deep}, "S"},
		"a resume that it has not":       {[]string{deep}, []float64{0.1, 0.6}, []string{`<CheckBattery threshold="0.1" resume="0.7"/>`}, "S"},
		"a resume that it had passed":    {[]string{deep}, []float64{0.1, 0.7, 0.6}, []string{`<CheckBattery threshold="0.1" resume="0.7"/>`}, "F"},
		"a hold that it had not lasted":  {[]string{deep}, []float64{0.1, 0.6}, []string{`<CheckBattery threshold="0.1" resume="0.9" hold="0.04"/>`}, "F"},
		"another scale":                  {[]string{`<CheckBattery scale="percent"/>`}, []float64{0.5}, []string{`<CheckBattery resume="0.9"/>`}, "F"},
		"another kind of the same name": {[]string{`<IsBatteryLow name="A" min_battery="0.5" battery_topic="battery_state"/>`}, []float64{0.4},
			[]string{`<CheckBattery name="A" resume="0.9"/>`}, "F"},
		"two obstacle conditions": {[]string{near, far}, []float64{1}, []string{near, far}, "FS"},
		"one renamed":             {[]string{near}, []float64{0.2, 1}, []string{`<IsObstacleNear distance="0.3" clear_distance="2"/>`}, "S"},
		"on its very limit":       {[]string{far}, []float64{0.3, 1}, []string{near}, "F"},
		"another outline":         {[]string{near}, []float64{0.2, 1}, []string{`<CheckObstacle distance="0.3" clear_distance="2" radius="0.25"/>`}, "F"},
	} {
		t.Run(name, func(t *testing.T) {
			r := leaftest.New(t)
			r.Load(each(c.before...))
			for _, v := range c.values {
				r.Battery(v)
				scan(r, float32(v), 9)
			}
			for range 2 {
				r.Load(each(c.after...))
				assert.Equal(t, c.want, verdicts(r))
			}
		})
	}
}

func TestAReloadNeverTurnsOnWhatWouldBeOff(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func() (conditions []string) {
		for range 3 {
			threshold := 1 + random.IntN(5)
			conditions = append(conditions, fmt.Sprintf(`<CheckBattery threshold="0.%d" resume="0.%d" hold="%v"/>`, threshold, threshold+random.IntN(5), 1.5*float64(random.IntN(3))))
		}
		return conditions
	}
	for range 100 {
		before, after := some(), some()
		after[random.IntN(3)] = before[random.IntN(3)]
		reloaded, allAlong := leaftest.New(t), leaftest.New(t)
		reloaded.Load(each(before...))
		allAlong.Load(each(after...))
		var charges []float64
		for range 8 {
			charges = append(charges, float64(random.IntN(9))/10)
			for _, r := range []*leaftest.Rig{reloaded, allAlong} {
				r.Battery(charges[len(charges)-1])
				r.Run(time.Second)
			}
		}
		reloaded.Load(each(after...))
		got, want := verdicts(reloaded), verdicts(allAlong)
		for i, xml := range after {
			if got[i] == 'S' || slices.Contains(before, xml) {
				require.Equal(t, want[i:i+1], got[i:i+1], "%s after %v at %v", xml, before, charges)
			}
		}
	}
}

func TestAThresholdThatTheTreeSetsIsWaitedFor(t *testing.T) {
	const xml = `<Sequence><Sleep msec="1000"/><Script code="low := %v"/><CheckBattery threshold="{low}" resume="0.9"/></Sequence>`
	for name, c := range map[string]struct {
		threshold, meanwhile float64
		want                 string
	}{"the same": {0.5, 0.6, "S"}, "a lower one": {0.1, 0.6, "F"}, "charged meanwhile": {0.5, 0.9, "F"}} {
		r := leaftest.New(t)
		r.Load(fmt.Sprintf(xml, 0.5))
		r.Run(time.Second)
		r.Battery(0.4)
		r.Battery(0.6)
		r.Load(fmt.Sprintf(xml, c.threshold))
		r.Battery(c.meanwhile)
		r.Battery(0.6)
		r.Run(time.Second)
		assert.Equal(t, c.want, verdicts(r), name)
	}
}

func TestAHoldTimeIsNotBorrowedFromAnotherExpression(t *testing.T) {
	const above = `<RosCondition topic="force" type="geometry_msgs/WrenchStamped" expression="wrench.force.z > limit" var.limit="%d" hold="2"/>`
	r := leaftest.New(t)
	tree := each(fmt.Sprintf(above, 10), fmt.Sprintf(above, 20))
	r.Load(tree)
	force(r, 15)
	r.Run(3 * time.Second)
	force(r, 25)
	r.Load(tree)
	assert.Equal(t, "SF", verdicts(r))
}

func TestEachCheckChargingKeepsItsOwnCharge(t *testing.T) {
	r := leaftest.New(t)
	r.Load(each(`<CheckCharging until="0.9"/>`, `<CheckCharging until="0.6"/>`))
	for _, charge := range []float64{0.3, 0.6, 0.59} {
		r.Publish("battery_state", "sensor_msgs/BatteryState", msg{"percentage": charge, "power_supply_status": 1, "present": true})
	}
	r.Load(each(`<CheckCharging until="0.6"/>`, `<CheckCharging name="Full" until="0.9"/>`))
	assert.Equal(t, "FS", verdicts(r))
}

func TestWhatOneConditionExcusesAnotherDoesNot(t *testing.T) {
	r := leaftest.New(t)
	surround(r, surroundings{ahead: 0.4, behind: 5})
	r.Load(each(`<CheckObstacle patience="1"/>`))
	r.Run(2 * time.Second)
	r.Load(each(`<CheckObstacle/>`, `<CheckObstacle name="Patient" patience="1"/>`))
	assert.Equal(t, "SF", verdicts(r))
}

func TestAVerdictOutlivesReloadsWithNoTickBetween(t *testing.T) {
	r := leaftest.New(t)
	r.Load(`<Sequence><Script code="low := 0.2"/><CheckBattery threshold="{low}" resume="0.9"/></Sequence>`)
	r.Battery(0.1)
	r.Battery(0.3)
	r.Call("pause")
	for range 3 {
		r.Call("reload")
	}
	r.Call("resume")
	r.Run(time.Second)
	assert.Equal(t, "S", verdicts(r))
}

func TestAnObstacleIsKeptWhateverThePatience(t *testing.T) {
	const tree = `<Sequence><Script code="patience := 100"/><CheckObstacle patience="%s" clear_distance="1"/></Sequence>`
	for _, after := range []string{"{patience}", "60", "0"} {
		r := leaftest.New(t)
		r.Load(fmt.Sprintf(tree, "{patience}"))
		scan(r, 0.3, 9)
		scan(r, 0.7, 9)
		r.Load(fmt.Sprintf(tree, after))
		scan(r, 0.7, 9)
		assert.Equal(t, "S", verdicts(r), after)
	}
}

func TestAnExcuseIsKeptOnlyWithTheSamePatience(t *testing.T) {
	const tree = `<Sequence><Script code="patience := 1"/><CheckObstacle patience="%s"/></Sequence>`
	for after, want := range map[string]string{"{patience}": "F", "60": "S", "0": "S"} {
		r := leaftest.New(t)
		surround(r, surroundings{ahead: 0.4, behind: 5})
		r.Load(fmt.Sprintf(tree, "{patience}"))
		r.Run(2 * time.Second)
		r.Load(fmt.Sprintf(tree, after))
		assert.Equal(t, want, verdicts(r), after)
	}
}

func TestAHoldThatIsAddedCountsTheTimeAlreadyLow(t *testing.T) {
	for seconds, want := range map[int]string{2: "F", 60: "S"} {
		r := leaftest.New(t)
		r.Load(`<CheckBattery resume="0.9"/>`)
		for range 2 {
			for range seconds {
				r.Battery(0.1)
				r.Run(time.Second)
			}
			r.Battery(0.25)
		}
		r.Load(`<CheckBattery resume="0.9" hold="3"/>`)
		r.Run(5 * time.Second)
		assert.Equal(t, want, verdicts(r), "low for %d s, twice", seconds)
	}
}
