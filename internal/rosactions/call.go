package rosactions

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"bt_executor/internal/bt"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/loop"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/rosactions/bind"
)

// service is a client that leaves share.
type service struct {
	*ros.ServiceClient
	loop     loop.Loop
	waiting  bind.List[*call] // for the server to be there
	cleaners bind.List[cleaner]
}

func (s *Services) connect(o *bt.Opening, name, typeName string) *service {
	return s.clients.Take(o, s.Node, name, typeName, func(string) (client *service, err error) {
		client = &service{loop: s.Node.Loop}
		client.ServiceClient, err = s.Node.Connect(name, typeName, func(ready bool) {
			if ready {
				for _, c := range slices.Collect(client.waiting.Every()) {
					c.send()
				}
			}
		})
		return client, err
	})
}

// call is one request, from the wait for its server to the response.
type call struct {
	service *service
	request rosmsg.Message
	timeout time.Duration
	done    func(response rosmsg.Message, err error)

	sentAt  time.Time
	timer   *loop.Timer
	unqueue func() // nil unless it waits for the server
	forget  func() // nil until it is sent
}

// start sends a request, once, as soon as the server is there. done is called once, and later,
// unless the call is dropped. The limits are in real time, and 0 is none.
func (s *service) start(leaf *bt.Node, request rosmsg.Message, serverWait, timeout time.Duration, done func(rosmsg.Message, error)) *call {
	c := &call{service: s, request: request, timeout: timeout, done: done}
	if s.Ready() {
		c.send()
	} else {
		c.unqueue = s.waiting.Add(leaf, c)
		c.limit(serverWait, "the service %s did not appear in %v")
	}
	return c
}

func (c *call) send() {
	c.drop()
	c.sentAt, c.forget = c.service.loop.Now(), c.service.Call(c.request, c.finish)
	c.limit(c.timeout, "the service %s did not answer in %v")
}

// age is the time since the request was sent.
func (c *call) age() time.Duration { return c.service.loop.Now().Sub(c.sentAt) }

func (c *call) limit(d time.Duration, format string) {
	c.timer = c.service.loop.After(cmp.Or(d, ledger.Forever), func() {
		c.finish(nil, cmp.Or(c.service.Mismatch(), fmt.Errorf(format, c.service.Name, d)))
	})
}

func (c *call) finish(response rosmsg.Message, err error) {
	c.drop()
	c.done(response, err)
}

// drop stops waiting. A nil or finished call is left alone.
func (c *call) drop() {
	if c == nil {
		return
	}
	c.timer.Stop()
	if c.unqueue != nil {
		c.unqueue()
		c.unqueue = nil
	}
	if c.forget != nil {
		c.forget()
	}
}

// refusal puts into words a server's reply that says no. It is "" for any other.
func refusal(server string, reply rosmsg.Message) string {
	switch words, refused := bind.Refusal(reply); {
	case !refused:
		return ""
	case words != "":
		return server + " refused: " + words
	}
	return server + " refused"
}
