package schedule_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
)

const (
	noon     = "2030-06-01 12:00"
	twoHours = `<Schedule every="2h"><Work/></Schedule>`
	nightly  = `<Schedule cron="30 2 * * *"><Work/></Schedule>`
)

func guarded(xml string) string { return `<ReactiveFallback><Danger/>` + xml + `</ReactiveFallback>` }

func TestRunsAtItsTimes(t *testing.T) {
	load(t, noon, `<Schedule every="90min"><Work/></Schedule>`).runs(4*time.Hour, "12:00 13:30 15:00")
	load(t, noon, `<Schedule cron="0 */2 * * *"><Work/></Schedule>`).runs(5*time.Hour, "14:00 16:00")

	r := load(t, noon, nightly)
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	r.today = time.Date(2030, 3, 30, 12, 0, 0, 0, berlin)
	r.open()
	r.runs(48*time.Hour, "03:00 02:30")
	assert.Equal(t, "Schedule has its next run at 2030-04-02 02:30:00 CEST", r.Root().Reason())
}

func TestMissedTimesAreMadeUpOnce(t *testing.T) {
	for _, port := range []string{`every="2h"`, `cron="0 */2 * * *"`} {
		r := load(t, "2030-06-01 11:59", guarded(`<Schedule `+port+`><Work/></Schedule>`))
		r.pass(time.Minute)
		r.runs(time.Hour, "12:00")
		r.danger = true
		r.runs(6*time.Hour, "")
		r.danger = false
		r.runs(90*time.Minute, "19:00 20:00")

		require.NoError(t, r.Suspend("a pause"))
		r.pass(time.Hour)
		r.runs(time.Hour, "22:00")
		r.restart("2030-06-01 23:00")
		r.runs(90*time.Minute, "00:00")
		r.restart("2030-06-05 07:00")
		r.runs(2*time.Hour, "07:00 08:00")
	}
	load(t, noon, `<Schedule every="4min"><Work/></Schedule>`).runs(25*time.Minute, "12:00 12:10 12:20")
}

func TestALateRunIsDropped(t *testing.T) {
	for _, port := range []string{`every="2h"`, `cron="0 */2 * * *"`} {
		r := load(t, "2030-06-01 11:59", `<Schedule max_delay="15min" `+port+`><Work/></Schedule>`)
		r.pass(time.Minute)
		r.runs(time.Hour, "12:00")
		r.pass(76 * time.Minute)
		r.runs(44*time.Minute, "")
		assert.Equal(t, []string{"Schedule (t.xml:1) has dropped a run, which could not begin within 15m0s of being due"}, r.warnings)
		assert.Contains(t, r.Root().Reason(), "16:00:00 UTC; the last was dropped")
		r.pass(3*time.Hour + 15*time.Minute)
		r.runs(time.Hour, "18:15")
	}
}

func TestARunStaysOwed(t *testing.T) {
	const steps = `<SequenceWithMemory><Work name="a"/>%s</SequenceWithMemory>`
	schedule := func(second string) string {
		return `<Schedule every="2h" max_delay="1">` + fmt.Sprintf(steps, second) + `</Schedule>`
	}
	const b = `<Work name="b"/>`
	for name, xml := range map[string]string{
		"halted":    guarded(schedule(b)),
		"held":      schedule(guarded(b)),
		"hindered":  schedule(`<ReactiveSequence><Inverter><Danger/></Inverter>` + b + `</ReactiveSequence>`),
		"timed out": schedule(`<Timeout msec="900000">` + guarded(b) + `</Timeout>`),
	} {
		t.Run(name, func(t *testing.T) {
			r := load(t, noon, xml)
			r.runs(15*time.Minute, "a12:00 b12:10")
			r.danger = true
			r.runs(30*time.Minute, "")
			r.danger = false
			r.runs(5*time.Minute, "b12:45")
			r.restart("2030-06-01 13:00")
			r.runs(90*time.Minute, "b13:00 a14:00 b14:10")
		})
	}
}

func TestAFailureEndsTheRunUnlessAnOperatorCausedIt(t *testing.T) {
	r := load(t, noon, `<Schedule every="2h"><SequenceWithMemory><Work name="a"/><Work name="b"/></SequenceWithMemory></Schedule>`)
	r.runs(15*time.Minute, "a12:00 b12:10")
	r.fails, r.operator = true, true
	assert.Equal(t, bt.Running, r.tick())
	r.fails, r.operator = false, false
	r.runs(5*time.Minute, "b12:15")
	r.fails = true
	assert.Equal(t, bt.Failure, r.tick())
	r.fails = false
	r.runs(105*time.Minute, "a14:00")
}

func TestResultWhileNoRunIsDue(t *testing.T) {
	const idle = `<Schedule cron="@daily" %s><Work/></Schedule>`
	plain := fmt.Sprintf(idle, "")
	for xml, want := range map[string]bt.Status{
		plain:          bt.Running,
		guarded(plain): bt.Running,
		`<Fallback>` + plain + `<AlwaysSuccess/></Fallback>`:                               bt.Success,
		`<Fallback>` + guarded(plain) + `<AlwaysSuccess/></Fallback>`:                      bt.Success,
		`<Fallback>` + fmt.Sprintf(idle, `else="RUNNING"`) + `<AlwaysSuccess/></Fallback>`: bt.Running,
		`<Sequence>` + fmt.Sprintf(idle, `else="skipped"`) + `<AlwaysFailure/></Sequence>`: bt.Failure,
		`<root BTCPP_format="4" main_tree_to_execute="A"><BehaviorTree ID="A"><Fallback><SubTree ID="B"/><AlwaysSuccess/></Fallback></BehaviorTree>
			<BehaviorTree ID="B">` + plain + `</BehaviorTree></root>`: bt.Success,
	} {
		assert.Equal(t, want, load(t, noon, xml).tick(), xml)
	}
}

func TestWaitingChangesNothing(t *testing.T) {
	for _, xml := range []string{twoHours, nightly} {
		r := load(t, noon, xml)
		r.tick()
		r.pass(time.Hour)
		r.tick()
		r.tick()
		r.Rests()
		place := r.Place()
		r.pass(time.Minute)
		r.today = r.today.Add(time.Millisecond)
		r.tick()
		assert.Equal(t, place, r.Place())
		assert.True(t, r.Rests())
	}
}

func TestKeysAsValues(t *testing.T) {
	r := load(t, noon, `<Schedule every="{pace}"><Work/></Schedule>`)
	_, err := r.Tick()
	require.ErrorContains(t, err, `{pace} (port "every") has no value`)
	require.NoError(t, r.Blackboard().Set("pace", 7200))
	r.runs(30*time.Minute, "12:00")
	require.NoError(t, r.Blackboard().Set("pace", "1h"))
	r.runs(time.Hour, "13:00")

	r = load(t, noon, `<Schedule cron="{when}"><Work/></Schedule>`)
	require.NoError(t, r.Blackboard().Set("when", "0 13 * * *"))
	r.runs(30*time.Minute, "")
	require.NoError(t, r.Blackboard().Set("when", "0 14 * * *"))
	r.runs(3*time.Hour, "14:00")
}

func TestAnIntervalWhenTheClockIsSet(t *testing.T) {
	r := load(t, "1970-01-01 00:01", twoHours)
	r.runs(time.Hour, "00:01")
	r.today = date(noon)
	r.runs(30*time.Minute, "")
	r.restart("2030-06-01 12:40")
	r.runs(time.Hour, "13:00")

	r.restart("1970-01-01 00:01")
	r.runs(time.Minute, "")
	r.today = date("2030-06-01 14:30")
	r.runs(time.Hour, "15:00")

	r.restart("2020-01-01 08:00")
	r.runs(3*time.Hour, "10:00")
}

func TestACronLineWhenTheClockIsSet(t *testing.T) {
	afterARun := func(t *testing.T) *rig {
		r := load(t, "2030-06-01 02:00", nightly)
		r.runs(time.Hour, "02:30")
		return r
	}
	t.Run("back over a run", func(t *testing.T) {
		r := afterARun(t)
		r.today = date("2030-05-31 20:00")
		r.runs(time.Hour, "")
		r.restart("2030-05-31 22:00")
		r.runs(28*time.Hour, "")
		r.runs(time.Hour, "02:30")
	})
	t.Run("back before any run", func(t *testing.T) {
		r := load(t, "2030-06-01 03:00", nightly)
		r.today = date("2030-06-01 02:00")
		r.runs(time.Hour, "02:30")
	})
	t.Run("back by years", func(t *testing.T) {
		r := afterARun(t)
		r.today = date("2024-01-01 02:00")
		r.runs(25*time.Hour, "02:30 02:30")
	})
	t.Run("back by hours, on a line of every hour", func(t *testing.T) {
		r := load(t, "2030-06-01 11:59", `<Schedule cron="*/20 * * * *"><Work/></Schedule>`)
		r.runs(35*time.Minute, "12:00 12:20")
		r.today = date("2030-06-01 11:55")
		r.runs(time.Hour, "12:40")
		r.today = date("2030-06-01 04:55")
		r.runs(20*time.Minute, "05:00")
	})
	t.Run("forward over a time", func(t *testing.T) {
		r := afterARun(t)
		r.today = date("2030-06-03 09:00")
		r.runs(time.Hour, "09:00")
	})
	t.Run("from 1970", func(t *testing.T) {
		r := load(t, "1970-01-01 00:01", nightly)
		r.runs(time.Minute, "")
		r.today = date(noon)
		r.runs(15*time.Hour, "02:30")
	})
	t.Run("a boot in 1970 between two real times", func(t *testing.T) {
		for corrected, want := range map[string]string{"2030-06-01 09:00": "", "2030-06-02 09:00": "09:00"} {
			r := afterARun(t)
			r.restart("1970-01-01 00:01")
			r.runs(time.Minute, "")
			r.today = date(corrected)
			r.runs(time.Hour, want)
		}
	})
	t.Run("the first message on /clock", func(t *testing.T) {
		r := load(t, "1970-01-01 00:00", nightly)
		r.tick()
		assert.Equal(t, "Schedule waits to be told the time", r.Root().Reason())
		r.today = date("1970-01-01 05:00")
		r.runs(22*time.Hour, "02:30")
	})
}

func TestValidation(t *testing.T) {
	for ports, want := range map[string]string{
		``:                             `needs either the port "every"`,
		`every="1h" cron="@daily"`:     `needs either the port "every"`,
		`every="0"`:                    "expected a time of more than 0, such as 2h",
		`every="daily"`:                "expected a time of more than 0, such as 2h",
		`cron=""`:                      `needs either the port "every"`,
		`cron="0 30 2 * * *"`:          "needs 5 fields (minute, hour, day, month, weekday) and has 6",
		`cron="0 24 * * *"`:            `its hour is "24"; expected 0 to 23`,
		`cron=", * * * *"`:             `its minute is ","`,
		`cron="0 0 * * 8"`:             `its weekday is "8"`,
		`cron="0 0 30 2 *"`:            "never fires",
		`cron="@every 2h"`:             `use the port "every"`,
		`cron="CRON_TZ=UTC"`:           "needs 5 fields",
		`cron="TZ= @daily"`:            `no time zone ""`,
		`cron="CRON_TZ=Berlin @daily"`: `no time zone "Berlin"`,
	} {
		_, problems := btxml.Load("t.xml", []byte(`<Schedule `+ports+`><Work/></Schedule>`), btxml.Options{Registry: (&rig{T: t}).registry()})
		assert.Contains(t, fmt.Sprint(problems), want, ports)
	}
}
