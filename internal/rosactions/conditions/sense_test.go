package conditions_test

import (
	"fmt"
	"maps"
	"math"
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

func pick[T any](random *rand.Rand, all ...T) T { return all[random.IntN(len(all))] }

// sideBySide loads conditions so that each is ticked every time, and returns them with their senses.
func sideBySide(r *leaftest.Rig, xml ...string) (leaves []*bt.Node, senses []bt.Sense) {
	r.Load(`<Sequence><ForceSuccess><` + strings.Join(xml, `/></ForceSuccess><ForceSuccess><`) + `/></ForceSuccess></Sequence>`)
	for _, n := range r.Tree().Nodes() {
		if n.Kind() == bt.KindCondition {
			leaves, senses = append(leaves, n), append(senses, n.Element().Spec.Senses(n.Element()))
		}
	}
	return leaves, senses
}

// trials lists the combinations of the samples of some probes.
func trials(probes ...bt.Probe) []map[string]bt.Value {
	samples := map[string][]bt.Value{}
	for _, p := range probes {
		for name, values := range p.Samples {
			for _, v := range values {
				if !slices.Contains(samples[name], v) {
					samples[name] = append(samples[name], v)
				}
			}
		}
	}
	all := []map[string]bt.Value{{}}
	for _, name := range slices.Sorted(maps.Keys(samples)) {
		var longer []map[string]bt.Value
		for _, trial := range all {
			for _, v := range samples[name] {
				longer = append(longer, maps.Clone(trial))
				longer[len(longer)-1][name] = v
			}
		}
		all = longer
	}
	return all
}

func TestRealConditionsAnswerAsSomeTrialSays(t *testing.T) {
	near := []float64{-1, 0, 1e-7, 0.2, 0.2 + 1e-7, 0.2 + 2e-7, 0.20000002, 0.19999999, 1, 2, 3 - 1e-7, 3, 3 + 1e-7, 4, math.NaN(), math.Inf(1)}
	for seed := range uint64(36) {
		random := rand.New(rand.NewPCG(seed, 0))
		compare := func(field string) string {
			return field + pick(random, " == ", " != ", " &lt; ", " &lt;= ", " > ", " >= ") + pick(random, "0.2", "3", "-1", "limit")
		}
		topic, typ := "t", pick(random, "std_msgs/Float64", "std_msgs/Float32", "std_msgs/Int8", "std_msgs/String")
		if seed%3 == 0 {
			typ = "sensor_msgs/BatteryState"
		}
		expression := func() string { return pick(random, compare("data"), "!data", compare("data")+" || "+compare("data")) }
		message := func() msg { return msg{"data": pick(random, near...)} }
		switch typ {
		case "std_msgs/Int8":
			message = func() msg { return msg{"data": random.IntN(8) - 3} }
		case "std_msgs/String":
			expression = func() string { return "data " + pick(random, "==", "!=") + pick(random, " 'a'", " 'b'", " ''") }
			message = func() msg { return msg{"data": pick(random, "a", "b", "c", "")} }
		case "sensor_msgs/BatteryState":
			expression = func() string { return compare("power_supply_status") }
			message = func() msg {
				return msg{"percentage": pick(random, 0, 0.1, 0.1, 0.12, 0.2, 0.22, 0.25, 0.3, 0.35, 0.4, 1, pick(random, 0.05, 0.05, 25), math.NaN()), "present": random.IntN(6) > 0, "power_supply_status": random.IntN(5)}
			}
		}
		var xml []string
		for range 3 {
			leaf := fmt.Sprintf(`RosCondition topic="t" type="%s" expression="%s" var.limit="2"`, typ, expression())
			if random.IntN(5) == 0 {
				leaf += ` valid_if="` + expression() + `"`
			}
			if typ == "sensor_msgs/BatteryState" {
				leaf = pick(random, leaf, `CheckBattery topic="t"`, `CheckBattery topic="t" threshold="0.1"`, `CheckBattery topic="t" threshold="0.1" resume="0.4"`,
					`IsBatteryLow battery_topic="t" min_battery="0.2"`, `IsBatteryLow battery_topic="t" min_battery="30"`, `IsBatteryCharging battery_topic="t"`)
			}
			xml = append(xml, leaf+pick(random, "", "", ` max_age="1"`, ` max_age="2"`)+pick(random, "", "", "", ` hold="1"`)+
				pick(random, "", ` on_no_data="success"`, ` on_no_data="failure"`, ` on_no_data="last"`))
		}
		r := leaftest.New(t)
		leaves, senses := sideBySide(r, xml...)
		possible := map[[3]bt.Results]bool{}
		for _, values := range trials(senses[0].Answers, senses[1].Answers, senses[2].Answers) {
			possible[[3]bt.Results{senses[0].Answers.Results(values), senses[1].Answers.Results(values), senses[2].Answers.Results(values)}] = true
		}
		for range 40 {
			r.Tick()
			got := [3]bt.Status{leaves[0].Last(), leaves[1].Last(), leaves[2].Last()}
			require.True(t, slices.ContainsFunc(slices.Collect(maps.Keys(possible)), func(may [3]bt.Results) bool {
				return may[0].Has(got[0]) && may[1].Has(got[1]) && may[2].Has(got[2])
			}), "seed %d: %v of %q", seed, got, xml)
			if random.IntN(4) == 0 {
				r.Run(700 * time.Millisecond)
			} else {
				r.Publish(topic, typ, message())
			}
		}
	}
}

func TestAWitnessMakesTheRealConditionAnswerSo(t *testing.T) {
	const battery, scans = "sensor_msgs/BatteryState", "sensor_msgs/LaserScan"
	both := bt.Only(bt.Success) | bt.Only(bt.Failure)
	for _, c := range []struct {
		xml, typ string
		shown    bt.Results
	}{
		{`CheckEmergency`, "std_msgs/Bool", both},
		{`RosCondition topic="t" type="sensor_msgs/Range" expression="range &lt;= 0.3 &amp;&amp; radiation_type == INFRARED" hold="1"`, "sensor_msgs/Range", both},
		{`CheckBattery`, battery, both},
		{`CheckBattery scale="percent" threshold="0.3" resume="0.8"`, battery, both},
		{`IsBatteryLow min_battery="11.1" is_voltage="true"`, battery, both},
		{`IsBatteryCharging`, battery, both},
		{`CheckCharging`, battery, bt.Only(bt.Failure)},
		{`CheckObstacle patience="{patience}"`, scans, both},
		{`CheckObstacle radius="0.4" distance="0.6"`, scans, both},
		{`CheckObstacle field_of_view="1" distance="2"`, scans, both},
	} {
		r := leaftest.New(t)
		leaves, senses := sideBySide(r, c.xml)
		sense, shown := senses[0], bt.Results(0)
		all := trials(sense.Witness)
		for _, values := range append(all, all...) {
			m := msg{}
			for field, v := range values {
				m[field] = v.Any()
			}
			switch c.typ {
			case battery:
				m["present"] = true
			case scans:
				m = leaftest.Scan(float32(m.Float("nearest")), 9, 9, 9)
				m["range_max"] = 1000
			}
			r.Publish(sense.Topic, c.typ, m)
			r.Run(sense.Hold)
			r.Tick()
			results := sense.Witness.Results(values)
			assert.True(t, results.Has(leaves[0].Last()), "%s with %v", c.xml, values)
			if results != both {
				shown |= results
			}
		}
		assert.Equal(t, c.shown, shown, c.xml)
	}
}

// This is the one exception to their agreement, and docs/testing.md names it.
func TestAPulseLetsOppositeConditionsSucceedInOneTick(t *testing.T) {
	r := leaftest.New(t)
	leaves, _ := sideBySide(r, `RosCondition topic="t" type="std_msgs/Bool" expression="!data"`, `RosCondition topic="t" type="std_msgs/Bool" expression="data"`)
	r.Publish("t", "std_msgs/Bool", msg{"data": true})
	together := false
	r.Tree().Observe(bt.Everything, func(t bt.Transition) {
		together = together || t.Node.IsRoot() && t.To.Done() && leaves[0].Last() == bt.Success && leaves[1].Last() == bt.Success
	})
	r.Publish("t", "std_msgs/Bool", msg{"data": false}, msg{"data": true})
	assert.True(t, together)
}
