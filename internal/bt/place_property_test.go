package bt_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
)

// missionShapes are the nodes that have progress, and some that have none, with * for a child. Those after steadyShapes go by time or by the order of ticks.
var missionShapes = []string{
	`<Sequence>***</Sequence>`, `<Fallback>**</Fallback>`, `<AsyncSequence>**</AsyncSequence>`, `<AsyncFallback>**</AsyncFallback>`,
	`<SequenceWithMemory>***</SequenceWithMemory>`, `<IfThenElse>***</IfThenElse>`, `<TryCatch>***</TryCatch>`, `<RoundRobin>***</RoundRobin>`,
	`<RecoveryNode number_of_retries="2">**</RecoveryNode>`, `<Repeat num_cycles="3">*</Repeat>`, `<RetryUntilSuccessful num_attempts="3">*</RetryUntilSuccessful>`,
	`<RunOnce then_skip="false">*</RunOnce>`, `<LoopInt queue="1;2;3" value="{item}">*</LoopInt>`, `<Inverter>*</Inverter>`,
	`<Precondition if="@n &lt; 4 || @n > 7"><Sequence><Script code="@n += 1"/>*</Sequence></Precondition>`,
	`<Sequence _failureIf="@n == 2 || @n == 5"><Script code="@n += 1"/>**</Sequence>`,
	`<SkipUnlessUpdated entry="@n">*</SkipUnlessUpdated>`, `<Sequence><SubTree ID="Counts"/>*</Sequence>`,

	`<ReactiveFallback><Sometimes/>*</ReactiveFallback>`, `<WhileDoElse><Sometimes/>**</WhileDoElse>`,
	`<Parallel success_count="2" failure_count="2">***</Parallel>`, `<ParallelAll>**</ParallelAll>`,
	`<Switch2 variable="{@n}" case_1="1" case_2="3">***</Switch2>`, `<WaitValueUpdate entry="@n">*</WaitValueUpdate>`,
	`<Timeout msec="9000">*</Timeout>`, `<Delay delay_msec="3000">*</Delay>`, `<Sequence><Sleep msec="4000"/>*</Sequence>`,
}

const steadyShapes = 18

func randomMission(random *rand.Rand, missionShapes []string, depth int, leaves *int) string {
	if depth == 0 || depth < 3 && random.IntN(4) == 0 {
		*leaves++
		return fmt.Sprintf(`<Work name="w%d" item="{item}"/>`, *leaves)
	}
	xml := missionShapes[random.IntN(len(missionShapes))]
	for strings.Contains(xml, "*") {
		xml = strings.Replace(xml, "*", randomMission(random, missionShapes, depth-1, leaves), 1)
	}
	return xml
}

// site is the world of a mission, which outlives its trees. A second passes with each tick, and any time in a pause.
type site struct {
	t       *testing.T
	doc     *btxml.Document
	tree    *bt.Tree
	now     time.Time
	ticks   int
	done    []string
	restart bool // the leaves that are running begin their work again
}

func newSite(t *testing.T, xml string, leavesRemember bool) *site {
	s, registry := &site{t: t, now: time.Unix(1000, 0)}, builtins.Clone()
	require.NoError(t, registry.Add(
		bt.Spec{Name: "Sometimes", Kind: bt.KindCondition, New: func(*bt.Config) (bt.Behavior, error) {
			return &bt.Condition{Holds: func(*bt.Node) bool { return s.ticks%23 > 19 }}, nil
		}},
		bt.Spec{Name: "Work", Ports: []bt.Port{{Name: "item", Tolerant: true}}, New: func(c *bt.Config) (bt.Behavior, error) {
			c.Remember(func(m *bt.Memory) { m.Flag("busy", new(leavesRemember && m.Running())) })
			return &bt.Action{Start: func(*bt.Node) bt.Status { return bt.Running }, Running: s.finish}, nil
		}},
	))
	var problems btxml.Diagnostics
	s.doc, problems = btxml.Load("tree.xml", []byte(`<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">`+xml+`</BehaviorTree>
		<BehaviorTree ID="Counts"><Sequence><RunOnce><Script code="mine := 0"/></RunOnce><Script code="mine += 1"/><Work item="{mine}"/></Sequence></BehaviorTree></root>`),
		btxml.Options{Registry: registry, Supplied: []string{"n"}})
	require.NoError(t, problems.Err())
	s.build()
	return s
}

func (s *site) finish(n *bt.Node) bt.Status {
	if s.restart {
		return bt.Running
	}
	item, _ := n.Element().Binding("item")
	s.done = append(s.done, n.Path()+"="+n.Blackboard().Get(item.Key).String())
	return bt.SuccessIf(len(s.done)%4 != 0)
}

func (s *site) build() {
	board := bt.NewBlackboard()
	require.NoError(s.t, board.Set("n", 0))
	var err error
	s.tree, err = s.doc.Instantiate("", board, bt.ClockFunc(func() time.Time { return s.now }))
	require.NoError(s.t, err)
}

func (s *site) run(seed uint64, interrupt func(*site)) []string {
	for random := rand.New(rand.NewPCG(seed, 1)); s.ticks < 150; s.ticks++ {
		if s.restart = random.IntN(4) == 0; s.restart {
			interrupt(s)
		}
		_, err := s.tree.Tick()
		require.NoError(s.t, err)
		s.now = s.now.Add(time.Second)
	}
	return s.done
}

func (s *site) pause() {
	require.NoError(s.t, s.tree.Suspend("paused"))
	require.Empty(s.t, s.tree.Running())
	s.now = s.now.Add(time.Hour)
}

func (s *site) replace() {
	place := s.tree.Place()
	s.now = s.now.Add(time.Hour)
	s.build()
	require.Empty(s.t, s.tree.Resume(place))
}

func TestAMissionThatIsInterruptedDoesWhatItWouldHaveDone(t *testing.T) {
	interruptions := map[string]func(*site){
		"a pause": (*site).pause, "a new tree": (*site).replace,
		"each twice": func(s *site) { s.pause(); s.replace(); s.replace(); s.pause() },
	}
	for seed := range uint64(200) {
		// A run that has got nowhere is not kept, and may take a tick longer to end. So the leaves of a tree that goes by ticks remember something.
		kinds, exact := missionShapes, seed%2 == 0
		if !exact {
			kinds = missionShapes[:steadyShapes]
		}
		xml := randomMission(rand.New(rand.NewPCG(seed, 0)), kinds, 3, new(0))
		want := newSite(t, xml, exact).run(seed, func(*site) {})
		for name, interrupt := range interruptions {
			got := newSite(t, xml, exact).run(seed, interrupt)
			common := len(want)
			if !exact {
				common = min(len(want), len(got))
				require.GreaterOrEqual(t, len(got), len(want)*3/4)
				got = got[:common]
			}
			require.Equal(t, want[:common], got, "seed %d, %s: %s", seed, name, xml)
		}
	}
}
