package ros

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/loop"
)

func TestFollowTellsAnOldCopyFromAClockThatIsSetBack(t *testing.T) {
	reliable, latched, bestEffort := &reader{}, &reader{qos: QoS{Latched: true}}, &reader{qos: QoS{BestEffort: true}}
	type arrival struct {
		by   *reader
		hour int64 // of its stamp
	}
	for name, c := range map[string]struct {
		arrivals []arrival
		want     []int64
	}{
		"stored messages come after a live one": {[]arrival{{reliable, 9}, {latched, 5}, {latched, 9}}, []int64{9}},
		"set back under two reliable readers":   {[]arrival{{reliable, 9}, {latched, 9}, {latched, 5}, {reliable, 5}}, []int64{9, 5}},
		"set back as the reliable one matches":  {[]arrival{{bestEffort, 9}, {reliable, 5}, {bestEffort, 5}, {bestEffort, 6}, {reliable, 6}}, []int64{9, 5, 6}},
	} {
		var got []int64
		f := &Follower{node: &Node{Loop: loop.NewVirtual()}, streams: map[GID]*stream{}, receive: func(m Received) { got = append(got, m.Stamp/int64(time.Hour)) }}
		for _, a := range c.arrivals {
			f.handOn(a.by, Sample{Stamp: a.hour * int64(time.Hour)})
		}
		assert.Equal(t, c.want, got, name)
	}
}
