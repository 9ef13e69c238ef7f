package groot2_test

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/beevik/etree"
	"github.com/go-zeromq/zmq4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vmihailenco/msgpack/v5"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/bt/builtin"
	"bt_executor/internal/loop"
	"bt_executor/internal/monitor"
	"bt_executor/internal/monitor/groot2"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/membus"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// rig is a server that hears a monitor's story of patrol.xml, and a ZeroMQ client of it.
type rig struct {
	t       *testing.T
	loop    *loop.Real
	monitor *monitor.Monitor
	server  *groot2.Server
	export  groot2.Export
	tree    *bt.Tree
	client  zmq4.Socket
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, loop: loop.NewReal()}
	r.server = must(groot2.Serve("127.0.0.1:0", r.loop))
	node := must(ros.NewNode(r.loop, membus.New(r.loop).Dial, ros.Options{Identity: ros.Identity{Name: "bt"}, Log: slog.New(slog.DiscardHandler)}))
	r.monitor = must(monitor.New(node, monitor.Options{OnEntry: func(e story.Entry) {
		switch r.export.Add(&e); e.Kind {
		case story.KindTree:
			r.server.SetTree(r.tree, r.tree.Nodes(), e.Tree)
		case story.KindChange:
			r.server.Changed(&e)
		}
	}}))
	var running sync.WaitGroup
	running.Go(r.loop.Run)
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	r.client = zmq4.NewReq(ctx)
	t.Cleanup(func() {
		r.client.Close()
		cancel()
		r.loop.Stop()
		running.Wait()
		r.server.Close()
	})
	require.NoError(t, r.client.Dial("tcp://"+r.server.Address()))
	r.load(string(must(os.ReadFile("testdata/patrol.xml"))))
	return r
}

func (r *rig) load(xml string) {
	doc, problems := btxml.Load("patrol.xml", []byte(xml), btxml.Options{Registry: builtin.Registry()})
	require.NotNil(r.t, doc, "%v", problems)
	r.loop.Do(func() {
		r.tree = must(doc.Instantiate(doc.MainTree(), nil, r.loop))
		r.monitor.SetTree(r.tree)
	})
}

func (r *rig) tick() {
	r.loop.Do(func() {
		must(r.tree.Tick())
		r.monitor.TickEnded()
	})
}

func (r *rig) block() {
	r.loop.Do(func() { assert.NoError(r.t, r.tree.Blackboard().Set("blocked", 1.0)) })
	r.tick()
}

func header(kind byte) []byte { return []byte{2, kind, 7, 0, 0, 1} }

func (r *rig) ask(kind byte, arguments ...string) [][]byte {
	frames := [][]byte{header(kind)}
	for _, argument := range arguments {
		frames = append(frames, []byte(argument))
	}
	require.NoError(r.t, r.client.SendMulti(zmq4.NewMsgFrom(frames...)))
	return must(r.client.Recv()).Frames
}

func (r *rig) body(kind byte, arguments ...string) []byte {
	reply := r.ask(kind, arguments...)
	require.Len(r.t, reply, 2)
	require.Len(r.t, reply[0], 22, "%q", reply)
	require.Equal(r.t, header(kind), reply[0][:6])
	return reply[1]
}

func (r *rig) refusal(kind byte, arguments ...string) string {
	reply := r.ask(kind, arguments...)
	require.Equal(r.t, "error", string(reply[0]))
	return string(reply[1])
}

// byUID gathers records that end in a UID and a status.
func byUID(records []byte, size int) map[int][]int {
	statuses := map[int][]int{}
	for record := range slices.Chunk(records, size) {
		uid := int(binary.LittleEndian.Uint16(record[size-3:]))
		statuses[uid] = append(statuses[uid], int(record[size-1]))
	}
	return statuses
}

// instances lists the elements of the BehaviorTrees, each with its depth and its sorted attributes.
func instances(xml []byte) (lines []string) {
	doc := etree.NewDocument()
	must(0, doc.ReadFromBytes(xml))
	var walk func(*etree.Element, string)
	walk = func(e *etree.Element, line string) {
		line += "/" + e.Tag
		e.SortAttrs()
		text := line
		for _, a := range e.Attr {
			text += " " + a.Key + "=" + a.Value
		}
		lines = append(lines, text)
		for _, child := range e.ChildElements() {
			walk(child, line)
		}
	}
	for _, tree := range doc.FindElements("/root[@BTCPP_format='4']/BehaviorTree") {
		walk(tree, "")
	}
	return lines
}

func TestRepliesMatchBehaviorTreeCPP(t *testing.T) {
	var want struct {
		Statuses    [][]int
		Transitions [][][2]int
		Blackboards map[string]any
	}
	require.NoError(t, json.Unmarshal(must(os.ReadFile("testdata/reference.json")), &want))
	r := newRig(t)
	assert.Equal(t, instances(must(os.ReadFile("testdata/reference.xml"))), instances(r.body('T')))
	assert.Contains(t, string(r.body('T')), `<input_port name="msec"`)
	started := must(strconv.ParseInt(string(r.body('r', "start")), 10, 64))
	assert.WithinDuration(t, time.Now(), time.UnixMicro(started), time.Minute)

	for i, step := range []func(){func() {}, r.tick, r.block} {
		step()
		var statuses []int
		for uid, got := 1, byUID(r.body('S'), 3); uid <= len(got); uid++ {
			statuses = append(statuses, got[uid]...)
		}
		assert.Equal(t, want.Statuses[i], statuses, "step %d", i)
	}

	// Ours leave out resets, and the start of a node that finishes in the same tick.
	theirs, ours := map[int][]int{}, byUID(r.body('t'), 9)
	for _, transition := range slices.Concat(want.Transitions...) {
		theirs[transition[0]] = append(theirs[transition[0]], transition[1])
	}
	results := func(all map[int][]int) map[int][]int {
		kept := map[int][]int{}
		for uid, statuses := range all {
			for i, status := range statuses {
				finishes := i+1 < len(statuses) && bt.Status(statuses[i+1]).Done()
				if bt.Status(status).Done() || bt.Status(status) == bt.Running && !finishes {
					kept[uid] = append(kept[uid], status)
				}
			}
		}
		return kept
	}
	assert.Equal(t, results(theirs), results(ours))
	assert.Equal(t, theirs[15], ours[15], "a halt")
	assert.Empty(t, r.body('t'), "reading empties the buffer")

	var boards map[string]any
	require.NoError(t, msgpack.Unmarshal(r.body('B', "Patrol;Look::3;drive;drive/Look::11;unknown"), &boards))
	delete(want.Blackboards, "ROOT") // a copy of the main tree's
	assert.JSONEq(t, string(must(json.Marshal(want.Blackboards))), string(must(json.Marshal(boards))))
	assert.Equal(t, []byte{0xc0}, r.body('B', "unknown"))
}

func TestHooksAreRefusedAndTheTreeTicksOn(t *testing.T) {
	r := newRig(t)
	for _, kind := range []byte("IRU") {
		assert.Contains(t, r.refusal(kind, `{"enabled":true,"uid":1,"mode":0,"position":0}`), "read-only")
	}
	assert.Equal(t, "[]", string(r.body('D')))
	assert.Len(t, r.ask('A'), 1)
	assert.Len(t, r.ask('X'), 1)
	r.tick()
	assert.Equal(t, []int{1}, byUID(r.body('S'), 3)[1])
}

func TestBadRequestsGetErrors(t *testing.T) {
	r := newRig(t)
	assert.Contains(t, r.refusal('Z'), "not known")
	assert.Equal(t, "must be 2 parts message", r.refusal('B'))
	require.NoError(t, r.client.Send(zmq4.NewMsgString("hello")))
	assert.Equal(t, "wrong request header", string(must(r.client.Recv()).Frames[1]))
	r.loop.Do(func() { r.server.SetTree(nil, nil, nil) })
	assert.Equal(t, "no tree is loaded", r.refusal('S'))
}

const other = `<root BTCPP_format="4"><BehaviorTree ID="Other"><Sleep name="a &lt;b&gt;" msec="9000"/></BehaviorTree></root>`

func TestAReloadedTreeHasANewID(t *testing.T) {
	r := newRig(t)
	before := r.ask('S')[0]
	assert.Equal(t, before, r.ask('S')[0])
	r.load(other)
	assert.NotEqual(t, before, r.ask('S')[0])
	assert.Contains(t, instances(r.body('T')), "/BehaviorTree/Sleep _uid=1 msec=9000 name=a <b>")
}

// dial connects by hand, and greets as ZeroMQ would.
func (r *rig) dial() net.Conn {
	conn := must(net.Dial("tcp", r.server.Address()))
	r.t.Cleanup(func() { conn.Close() })
	greeting := [64]byte{0: 0xff, 9: 0x7f, 10: 3, 12: 'N', 'U', 'L', 'L'}
	must(conn.Write(greeting[:]))
	return conn
}

func TestAClientThatStallsDelaysNobody(t *testing.T) {
	r := newRig(t)
	conn, requests := r.dial(), []byte(strings.Repeat("\x01\x00\x00\x06"+string(header('T')), 10000))
	for err := error(nil); err == nil; { // until the unread replies have filled every buffer
		require.NoError(t, conn.SetWriteDeadline(time.Now().Add(200*time.Millisecond)))
		_, err = conn.Write(requests)
	}
	r.tick()
	assert.Equal(t, []int{1}, byUID(r.body('S'), 3)[1])
}

func TestAFrameBeyondTheLimitEndsOnlyItsConnection(t *testing.T) {
	r := newRig(t)
	conn := r.dial()
	must(conn.Write(binary.BigEndian.AppendUint64([]byte{2}, 1<<40)))
	require.NoError(t, conn.SetReadDeadline(time.Now().Add(time.Minute)))
	_, err := io.ReadAll(conn)
	require.NoError(t, err)
	assert.NotEmpty(t, r.body('S'))
}

func TestABtlogHoldsWhatALiveClientGets(t *testing.T) {
	r := newRig(t)
	r.body('r', "start")
	r.tick()
	r.block()
	xml, transitions := r.body('T'), r.body('t')
	r.load(other)
	_, err := r.export.File(0)
	assert.ErrorContains(t, err, `--tree 2  "Other"`)

	start := append(binary.LittleEndian.AppendUint32([]byte("BTCPP4-FileLogger2\x01"), uint32(len(xml))), xml...)
	file := must(r.export.File(1))
	require.Equal(t, start, file[:len(start)])
	assert.WithinDuration(t, time.Now(), time.UnixMicro(int64(binary.LittleEndian.Uint64(file[len(start):]))), time.Minute)
	assert.Equal(t, byUID(transitions, 9), byUID(file[len(start)+8:], 9))
}
