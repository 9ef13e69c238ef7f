package executor_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/simrobot"
)

// Orders that overlap at random are all answered, and the robot drives only while a tree runs.
func TestOverlappingOrders(t *testing.T) {
	path := treeFile(t, jobs)
	for seed := range uint64(16) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			dice := rand.New(rand.NewPCG(seed, 0))
			r := newRig(t, settings{"tree": path, "run_main_tree": seed%2 == 0}, simrobot.Options{Faults: simrobot.Faults{StopDelay: 100 * time.Millisecond}})
			unanswered := 0
			orders := r.orders(&unanswered)
			for range 4 {
				for range 15 {
					orders[dice.IntN(len(orders))]()
					r.run(time.Duration(dice.IntN(4)*dice.IntN(30)) * time.Millisecond)
				}
				r.run(time.Second)
				assert.Equal(t, r.state() == "running", r.drivingTo() != nil, r.statusText())
			}
			orders[dice.IntN(len(orders))]()
			r.run(time.Duration(dice.IntN(30)) * time.Millisecond)
			unanswered++
			r.Stop("interrupted", func(err error) {
				unanswered--
				assert.NoError(t, err)
				assert.Zero(t, r.robot.Counts().Running)
			})
			r.run(time.Second)
			assert.Equal(t, "finalized", r.state())
			assert.Zero(t, unanswered)
			assert.Zero(t, r.robot.Counts().Running+r.robot.Counts().Overlaps)
		})
	}
}

// orders returns what an operator can ask for. None waits for its answer.
func (r *rig) orders(unanswered *int) (orders []func()) {
	offer := func(service, typ string, request rosmsg.Message) {
		client, err := r.operator.Connect("bt_executor/"+service, typ, nil)
		require.NoError(r.t, err)
		orders = append(orders, func() {
			*unanswered++
			client.Call(request, func(_ rosmsg.Message, err error) {
				*unanswered--
				assert.NoError(r.t, err)
			})
		})
	}
	for _, service := range []string{"pause", "resume", "resume", "reload"} {
		offer(service, "std_srvs/srv/Trigger", nil)
	}
	for _, label := range []string{"configure", "activate", "activate", "deactivate", "cleanup"} {
		offer("change_state", "lifecycle_msgs/srv/ChangeState", rosmsg.Message{"transition": rosmsg.Message{"label": label}})
	}
	c := r.execute("Fail", "")
	send := func(tree string) func() {
		return func() {
			id := uuid.New()
			c.id = id
			request, err := ros.EncodeGoal(c.client.Type, id, rosmsg.Message{"tree": tree, "blackboard": []rosmsg.Message{{"key": "to", "value": "-50;0;0"}}})
			require.NoError(r.t, err)
			*unanswered++
			c.client.SendGoal(request, func(bool) { c.client.GetResult(id, func(ros.GoalState, rosmsg.Message) { *unanswered-- }) })
		}
	}
	return append(orders, send("Go"), send("Go"), send("Fail"), func() { c.client.Cancel(c.id, func(ros.CancelAnswer) {}) })
}
