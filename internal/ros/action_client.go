package ros

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"bt_executor/internal/ros/rosmsg"
)

// ActionEvents hears what an action server says unasked.
type ActionEvents struct {
	// Link is called each time one of the server's services is found or lost.
	Link func()
	// Servers, if set, is called each time a server of any type has come or gone.
	Servers func([]Peer)
	// Status gets the server's whole list of goals.
	Status func([]GoalStatus)
	// Feedback gets the undecoded feedback message for any client's goal.
	Feedback func(id GoalID, s Sample)
}

// ActionClient speaks the action protocol and remembers nothing about goals:
// that is the ledger's job. As with ServiceClient.Call, a reply may never come;
// a call that cannot be sent, or whose reply cannot be read, is one that was lost.
type ActionClient struct {
	Name string
	Type *rosmsg.Action // nil until SetType

	node                 *Node
	events               ActionEvents
	cancel, send, result *ServiceClient
	feedback             *Subscription
	servers              []Peer
	owned, typed         endpoints
}

// WatchAction creates a client that can follow and cancel goals, which takes no
// knowledge of the action's type. The name is one that ResolveAction returned.
func (n *Node) WatchAction(name string, events ActionEvents) (*ActionClient, error) {
	c := &ActionClient{Name: name, node: n, events: events}
	typ, err := n.Types.Service(cancelType)
	if err != nil {
		return nil, err
	}
	if c.cancel, err = n.connect(name+cancelSuffix, typ, c.onLink); err != nil {
		return nil, err
	}
	status, err := n.subscribe(Topic{Name: name + statusSuffix, Type: statusType, QoS: Latched}, c.onStatus)
	if err != nil {
		return nil, errors.Join(err, c.cancel.Close())
	}
	c.owned = endpoints{c.cancel, status}
	watch, err := n.Watch(Servers, name+sendGoalSuffix, func(servers []Peer) {
		if c.servers = servers; events.Servers != nil {
			events.Servers(servers)
		}
	})
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	c.owned = append(c.owned, watch)
	return c, nil
}

// Mismatch names the type of a server that has the action's name but cannot take its goals, or is nil.
func (c *ActionClient) Mismatch() error {
	if c.Type == nil {
		return nil
	}
	served := strings.TrimSuffix(otherType(c.servers, c.Type.SendGoal.Name), "_SendGoal")
	return cmp.Or(mismatch(c.Name, served, c.Type.Name), c.node.conflictOn(c.send.Name, c.result.Name, c.cancel.Name))
}

// SetType lets the client send goals of a type, and get their feedback and results. Those of any
// other type it no longer can, even if this fails, since a middleware has one type for a topic.
func (c *ActionClient) SetType(typ *rosmsg.Action) error {
	err := c.typed.Close()
	if c.Type, c.typed, c.feedback = nil, nil, nil; err != nil {
		return err
	}
	send, err := c.node.connect(c.Name+sendGoalSuffix, typ.SendGoal, c.onLink)
	if err != nil {
		return err
	}
	result, err := c.node.connect(c.Name+getResultSuffix, typ.GetResult, c.onLink)
	if err != nil {
		return errors.Join(err, send.Close())
	}
	// Best effort: old feedback is worth nothing, and acknowledging it costs CPU.
	feedback, err := c.node.subscribe(Topic{Name: c.Name + feedbackSuffix, Type: typ.FeedbackMessage.Name, QoS: QoS{BestEffort: true, Depth: 32}}, c.onFeedback)
	if err != nil {
		return errors.Join(err, send.Close(), result.Close())
	}
	c.Type, c.send, c.result, c.feedback = typ, send, result, feedback
	c.typed = endpoints{send, result, feedback}
	return nil
}

// HoldFeedback is Subscription.Hold for the feedback.
func (c *ActionClient) HoldFeedback(on bool) {
	if c.feedback != nil {
		c.feedback.Hold(on)
	}
}

// CollectFeedback is Subscription.Collect for the feedback.
func (c *ActionClient) CollectFeedback() {
	if c.feedback != nil {
		c.feedback.Collect()
	}
}

// CanCancel reports whether a cancel would reach the server.
func (c *ActionClient) CanCancel() bool { return c.cancel.Ready() }

// CanSend reports whether a goal could be sent, followed and cancelled.
func (c *ActionClient) CanSend() bool {
	return c.Type != nil && c.cancel.Ready() && c.send.Ready() && c.result.Ready()
}

// EncodeGoal makes the request for SendGoal.
func EncodeGoal(typ *rosmsg.Action, id GoalID, goal rosmsg.Message) ([]byte, error) {
	return typ.SendGoal.Request.Encode(rosmsg.Message{"goal_id": goalIDMessage(id), "goal": goal})
}

// SendGoal sends a goal. One that the server would misread is not sent, and counts as rejected.
// Never send one twice: an rclcpp server aborts on a repeated id.
func (c *ActionClient) SendGoal(request []byte, reply func(accepted bool)) (forget func()) {
	return c.call(c.send, request, func(response rosmsg.Message) { reply(response.Bool("accepted")) })
}

// Cancel asks the server to cancel one goal.
func (c *ActionClient) Cancel(id GoalID, reply func(CancelAnswer)) (forget func()) {
	return c.call(c.cancel, cancelRequest(id), func(response rosmsg.Message) {
		answer := CancelAnswer(response.Int("return_code"))
		if answer == CancelAccepted && len(response.List("goals_canceling")) == 0 {
			answer = CancelRefused // as rclpy refuses
		}
		reply(answer)
	})
}

// GetResult asks for a goal's result. The server answers when the goal is over,
// or at once with GoalUnknown.
func (c *ActionClient) GetResult(id GoalID, reply func(GoalState, rosmsg.Message)) (forget func()) {
	w := rosmsg.NewWriter()
	w.Raw(id[:])
	return c.call(c.result, w.Bytes(), func(response rosmsg.Message) {
		reply(GoalState(response.Int("status")), response.Sub("result"))
	})
}

// Probe calls alive if the server is. It cancels unused, which must be no goal's id.
func (c *ActionClient) Probe(unused GoalID, alive func()) (forget func()) {
	send := func(answer func(Sample)) (func(), error) {
		return c.cancel.client.current.Load().endpoint.Probe(cancelRequest(unused), func() { answer(Sample{}) })
	}
	return c.cancel.await(send, func(_ Sample, err error) {
		if err == nil {
			alive()
		}
	})
}

// ReadClock gives reply the server's system time when it answered, in nanoseconds,
// or 0 if the middleware does not tell. Like Probe, it cancels unused.
func (c *ActionClient) ReadClock(unused GoalID, reply func(stamp int64)) (forget func()) {
	send := func(answer func(Sample)) (func(), error) { return c.cancel.send(cancelRequest(unused), answer) }
	return c.cancel.await(send, func(answer Sample, err error) {
		if err == nil {
			reply(answer.Stamp)
		}
	})
}

// DecodeFeedback reads what ActionEvents.Feedback was given.
func DecodeFeedback(typ *rosmsg.Action, data []byte) (rosmsg.Message, error) {
	message, err := typ.FeedbackMessage.Decode(data)
	return message.Sub("feedback"), err
}

// Close closes the client. It cancels nothing.
func (c *ActionClient) Close() error { return errors.Join(c.owned.Close(), c.typed.Close()) }

// cancelRequest names one goal and nothing else: a zero id, or any stamp,
// would cancel other clients' goals too.
func cancelRequest(id GoalID) []byte {
	if id == (GoalID{}) {
		panic("ros: a cancel for the zero goal id would cancel every client's goals")
	}
	w := rosmsg.NewWriter()
	w.Raw(id[:])
	w.Int32(0)
	w.Uint32(0)
	return w.Bytes()
}

func (c *ActionClient) call(service *ServiceClient, request []byte, reply func(rosmsg.Message)) (forget func()) {
	send := func(answer func(Sample)) (func(), error) { return service.send(request, answer) }
	return service.ask(send, func(response rosmsg.Message, err error) {
		switch _, unreadable := errors.AsType[unreadableError](err); {
		case err == nil:
			reply(response)
		case unreadable:
			c.node.dropped("response", service.Name, err)
		case errors.Is(err, errRefused) && service == c.send:
			c.node.Log.Error(fmt.Sprintf("a goal for %s was %v", c.Name, err))
			reply(rosmsg.Message{"accepted": false})
		default:
			c.node.Log.Debug(fmt.Sprintf("call %s: %v", service.Name, err))
		}
	})
}

func (c *ActionClient) onLink(bool) { c.events.Link() }

// onStatus reads by hand, since Humble lists every goal of the last 15 minutes.
func (c *ActionClient) onStatus(s Sample) {
	const smallestEntry = 25
	r := rosmsg.NewReader(s.Data)
	list := make([]GoalStatus, r.Count(smallestEntry))
	for i := range list {
		copy(list[i].ID[:], r.Raw(len(GoalID{})))
		list[i].Stamp = int64(r.Time())
		list[i].State, list[i].Listed = GoalState(r.Int8()), s.Stamp
	}
	if err := r.Err(); err != nil {
		c.node.dropped("message", c.Name+statusSuffix, err)
		return
	}
	c.events.Status(list)
}

func (c *ActionClient) onFeedback(s Sample) {
	var id GoalID
	r := rosmsg.NewReader(s.Data)
	copy(id[:], r.Raw(len(id)))
	if err := r.Err(); err != nil {
		c.node.dropped("message", c.Name+feedbackSuffix, err)
		return
	}
	c.events.Feedback(id, s)
}
