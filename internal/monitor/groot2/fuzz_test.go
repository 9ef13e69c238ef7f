package groot2

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/alloctest"
	"bt_executor/internal/bt/btxml"
	"bt_executor/internal/loop"
	"bt_executor/internal/monitor/story"
)

// cannedConn is a peer that says its bytes and hangs up.
type cannedConn struct {
	net.Conn
	says  io.Reader
	heard bytes.Buffer
}

func (c *cannedConn) Read(b []byte) (int, error)     { return c.says.Read(b) }
func (c *cannedConn) Write(b []byte) (int, error)    { return c.heard.Write(b) }
func (*cannedConn) Close() error                     { return nil }
func (*cannedConn) SetDeadline(time.Time) error      { return nil }
func (*cannedConn) SetReadDeadline(time.Time) error  { return nil }
func (*cannedConn) SetWriteDeadline(time.Time) error { return nil }

type inlineLoop struct{ loop.Loop }

func (inlineLoop) Post(f func()) { f() }

// messages returns the whole messages that follow the greeting in a stream.
func messages(stream []byte) (all [][][]byte) {
	p := &peer{&cannedConn{}, bufio.NewReader(bytes.NewReader(stream[len(greeting):]))}
	for {
		message, err := p.receive()
		if err != nil {
			return all
		}
		all = append(all, message)
	}
}

// Whatever a peer says, each whole request gets one reply under its envelope, which is an error or bears its id.
// A length that a frame only claims costs no more than the limit, and the tree is left as it was.
func FuzzFrames(f *testing.F) {
	request := func(kind byte, arguments ...string) []byte {
		c := new(cannedConn)
		frames := [][]byte{{}, {protocol, kind, 7, 0, 0, 1}}
		for _, argument := range arguments {
			frames = append(frames, []byte(argument))
		}
		require.NoError(f, (&peer{conn: c}).send(frames))
		return c.heard.Bytes()
	}
	ready := appendFrame(greeting[:], flagCommand, []byte("\x05READY\x0bSocket-Type\x00\x00\x00\x03REQ"))
	f.Add(slices.Concat(ready, request('T'), request('S'), request('B', "Main;x")))
	f.Add(slices.Concat(ready, request('r', "start"), request('t'), request('r', "stop"), request('D'), request('I', "{}")))
	f.Add(slices.Concat(ready, appendFrame(nil, flagCommand, []byte("\x04PING\x00\x01abc")), appendFrame(nil, flagMore, []byte("id")), request('A')))
	f.Add(slices.Concat(ready, request('B', string(make([]byte, 300))), []byte{flagLong, 0, 0, 0, 0, 0, 0x0f, 0xff, 0xff}))
	f.Add([]byte("GET / HTTP/1.1\r\n\r\n"))

	doc, _ := btxml.Load("t.xml", []byte(`<Sequence><Script code="a := 1"/><Sleep msec="99999"/></Sequence>`), btxml.Options{})
	clock := loop.NewVirtual()
	tree, err := doc.Instantiate("", nil, clock)
	require.NoError(f, err)
	_, err = tree.Tick()
	require.NoError(f, err)
	described, running, values := &story.Tree{ID: "Main", Nodes: []story.Node{{Type: "Sequence"}, {Parent: 1, Type: "Script"}, {Parent: 1, Type: "Sleep"}}}, tree.Running(), tree.Blackboard().Entries()

	f.Fuzz(func(t *testing.T, stream []byte) {
		s, conn := &Server{loop: inlineLoop{clock}, ctx: context.Background()}, &cannedConn{says: bytes.NewReader(stream)}
		s.SetTree(tree, tree.Nodes(), described)
		require.Less(t, alloctest.Bytes(func() { s.serve(conn, newPort("REP", s.reply)) }), 3*maxRequest+1000*len(stream))
		require.Equal(t, running, tree.Running())
		require.Equal(t, values, tree.Blackboard().Entries())
		if conn.heard.Len() == len(greeting) {
			return // it was not greeted
		}
		requests, replies := messages(stream), messages(conn.heard.Bytes())
		for i, request := range requests {
			if len(request) > maxFrames-2 {
				return // the reply may have more frames than a request can
			}
			require.Greater(t, len(replies), i)
			body := slices.IndexFunc(request, func(frame []byte) bool { return len(frame) == 0 }) + 1
			require.Equal(t, request[:body], replies[i][:body])
			if header := replies[i][body]; string(header) != "error" {
				require.Equal(t, slices.Concat([]byte{protocol}, request[body][1:], s.id[:]), header)
			}
		}
		require.Len(t, replies, len(requests))
	})
}
