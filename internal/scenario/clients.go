package scenario

import (
	"fmt"
	"io"
	"slices"
	"time"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// This file calls the executor's services, as an operator's tools do.

// clients is what the scenario has connected to one executor. None outlives it, so none is left talking to a dead one.
type clients struct {
	errands     []errand // that wait for it to be ready, oldest first
	orderClient *ros.ActionClient
	status      ros.Endpoint
	panels      map[string]*panel // by action
	endpoints   []io.Closer
}

// errand is a command on its way to the executor.
type errand struct {
	command
	// try reports whether the server was there, and so the errand is done.
	try func(*process) bool
}

func (r *run) sendErrand(c command, try func(*process) bool) {
	if r.process.finished && !r.process.ending {
		r.complain(c.Line, r.now(), "%s comes too late: under until: done, the executor has exited with its tree", c.verb)
		return
	}
	r.process.errands = append(r.process.errands, errand{c, try})
	r.runErrands(r.process)
}

func (r *run) runErrands(p *process) {
	if !p.ready || p.ending || p.trial {
		return
	}
	r.followOrders(p)
	r.followNavigations(p)
	for len(p.errands) > 0 && r.broken == nil && p.errands[0].try(p) {
		p.errands = p.errands[1:]
	}
}

func (r *run) disconnect(p *process) {
	for _, endpoint := range p.endpoints {
		r.must(endpoint.Close())
	}
	r.queue = nil
}

// trigger calls the std_srvs/Trigger that is named like the verb.
func (r *run) trigger(c command) {
	var client *ros.ServiceClient
	name := "~/" + c.verb
	r.sendErrand(c, func(p *process) bool {
		if client == nil {
			var err error
			client, err = r.world.Connect(r.resolve(name), "std_srvs/srv/Trigger", func(bool) { r.runErrands(p) })
			if r.must(err); err != nil {
				return false
			}
			p.endpoints = append(p.endpoints, client)
		}
		if !client.Ready() {
			return false
		}
		if c.treeFile != "" {
			r.notef("the tree is now %s", c.treeFile)
			r.treeNow = c.treeFile
			r.must(p.params.Put("tree", c.treeFile))
		}
		r.notef("%s is called", name)
		asked := r.now()
		client.Call(nil, func(answer rosmsg.Message, err error) {
			if r.must(err); err != nil {
				return
			}
			message := answer.Text("message")
			r.notef("%s answered: %s", name, message)
			switch done := answer.Bool("success"); {
			case done && c.refused:
				r.complain(c.Line, asked, "expected %s to be refused, but it answered: %s", name, message)
			case !done && !c.refused:
				r.complain(c.Line, asked, "%s was refused: %s", name, message)
			}
		})
		return true
	})
}

func (r *run) complain(line int, since time.Duration, format string, args ...any) {
	r.complaints = append(r.complaints, Failure{line, fmt.Sprintf(format, args...), since, r.now()})
}

// disobeyed lists the commands that did not go as the scenario said.
func (r *run) disobeyed() []Failure {
	failures := slices.Clone(r.complaints)
	for _, e := range r.process.errands {
		failures = append(failures, Failure{e.Line, fmt.Sprintf("the executor was never ready for this %s", e.verb), r.now(), r.now()})
	}
	return failures
}
