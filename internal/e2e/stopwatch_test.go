//go:build cgo

package e2e

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// stopwatch is the robot's side of the benchmarks: a battery, and an action server
// whose goals run until they are cancelled. Both ends of a reaction are on its clock.
type stopwatch struct {
	*world
	ros  *ros.Node
	loop *loop.Real

	battery   *ros.TopicWriter
	full, low []byte
	goals     chan struct{}
	cancels   chan time.Time
}

func (w *world) stopwatch(feedbackPeriod time.Duration) *stopwatch {
	s := &stopwatch{world: w, goals: make(chan struct{}, 1), cancels: make(chan time.Time, 1)}
	s.ros, s.loop = w.node("stopwatch")
	s.battery = s.advertise("battery_status", "sensor_msgs/msg/BatteryState", ros.Reliable)
	s.full = s.encode(s.battery, rosmsg.Message{"percentage": 1.0, "present": true})
	s.low = s.encode(s.battery, rosmsg.Message{"percentage": 0.05, "present": true})
	var err error
	s.loop.Do(func() {
		var stopFeedback func()
		_, err = s.ros.ServeAction("navigate_to_pose", "nav2_msgs/action/NavigateToPose", ros.ActionHandler{
			Goal: func(g *ros.ServerGoal) {
				g.Accept()
				stopFeedback = loop.Every(s.loop, feedbackPeriod, func() { assert.NoError(w.t, g.Feedback(rosmsg.Message{})) })
				s.goals <- struct{}{}
			},
			Cancel: func(*ros.ServerGoal) bool {
				s.cancels <- time.Now()
				return true
			},
			Canceling: func(g *ros.ServerGoal) {
				stopFeedback()
				g.Finish(ros.GoalCanceled, nil)
			},
		})
	})
	require.NoError(w.t, err)
	return s
}

// beside returns another node to stream from, so that its writing does not hold up the battery's.
func (s *stopwatch) beside(name string) *stopwatch {
	other := &stopwatch{world: s.world}
	other.ros, other.loop = s.node(name)
	return other
}

func (s *stopwatch) advertise(name, typeName string, qos ros.QoS) (writer *ros.TopicWriter) {
	var err error
	s.loop.Do(func() { writer, err = s.ros.Advertise(name, typeName, qos) })
	require.NoError(s.t, err)
	return writer
}

func (s *stopwatch) encode(writer *ros.TopicWriter, message rosmsg.Message) []byte {
	data, err := writer.Type.Encode(message)
	require.NoError(s.t, err)
	return data
}

// stream publishes one message over and over.
func (s *stopwatch) stream(period time.Duration, name, typeName string, qos ros.QoS, message rosmsg.Message) {
	writer := s.advertise(name, typeName, qos)
	data := s.encode(writer, message)
	s.repeat(period, func() error { return writer.Publish(data) })
}

// streamAnew makes each message afresh.
func (s *stopwatch) streamAnew(period time.Duration, name, typeName string, qos ros.QoS, message func() rosmsg.Message) {
	writer := s.advertise(name, typeName, qos)
	s.repeat(period, func() error { return writer.Write(message()) })
}

func (s *stopwatch) repeat(period time.Duration, publish func() error) {
	ticker := time.NewTicker(period)
	var streaming sync.WaitGroup
	s.t.Cleanup(streaming.Wait)
	streaming.Go(func() {
		for s.t.Context().Err() == nil {
			assert.NoError(s.t, publish())
			<-ticker.C
		}
	})
}

// drive says that the battery is full until a goal has come.
func (s *stopwatch) drive() {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		require.NoError(s.t, s.battery.Publish(s.full))
		select {
		case <-s.goals:
			return
		case <-time.After(100 * time.Millisecond):
		}
	}
	require.FailNow(s.t, "no goal came")
}

// react times one low-battery message until the server has the cancel.
func (s *stopwatch) react() time.Duration {
	s.drive()
	pause()
	require.Empty(s.t, s.cancels, "the goal was cancelled before the message")
	expired := time.After(patience)
	sent := time.Now()
	require.NoError(s.t, s.battery.Publish(s.low))
	select {
	case came := <-s.cancels:
		return came.Sub(sent)
	case <-expired:
		require.FailNow(s.t, "no cancel came")
		return 0
	}
}

// pause lets every thread fall asleep, and ends at no fixed point of anyone's period.
func pause() { time.Sleep(20*time.Millisecond + rand.N(20*time.Millisecond)) }

// reportSpread reports percentiles in place of the mean.
func reportSpread(b *testing.B, took []time.Duration) {
	slices.Sort(took)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took[len(took)/2].Seconds()*1e6, "p50-µs")
	b.ReportMetric(took[len(took)*99/100].Seconds()*1e6, "p99-µs")
}
