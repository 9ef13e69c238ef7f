package executor

// This file takes a main tree or an order through its life without holding up the loop. It is built elsewhere,
// opened in slices, and put to use at one moment; and when it has made way it is closed in slices.
// Openings and closings take turns, so each finds the work of those before it done.

// built is a main tree or an order's graft.
type built interface {
	keyed
	OpenNext() (more bool, _ error)
	CloseNext() (more bool)
	cleaning
}

// opening is what is to be done with something that has been built.
type opening struct {
	built
	// supplies is the executor's count of those as far as the blackboard has them.
	supplies uint64
	// outdated, which is asked before each step, says why it is no longer wanted, or is nil.
	outdated func() error
	// further are jobs that are done once it is open.
	further []func() (more bool)
	// use puts it to use, or says why not.
	use func() error
	// failed hears why it was given up, once it is closed.
	failed func(error)
}

func (e *Executor) buildAside(build, done func()) {
	if around := e.opts.AroundBuild; around != nil {
		e.node.Loop.Aside(func() { around(build) }, done)
	} else {
		e.node.Loop.Aside(build, done)
	}
}

func (e *Executor) open(o opening) {
	var err error
	opened := false
	e.jobs.Add(func() (more bool) {
		if err == nil {
			err = o.outdated()
		}
		if err != nil {
			if more = o.CloseNext(); !more {
				o.failed(err)
			}
			return more
		}
		e.supplySince(o.built, &o.supplies)
		switch {
		case !opened:
			more, err = o.OpenNext()
			opened = !more
		case len(o.further) == 0:
			err = o.use()
			return err != nil
		case !o.further[0]():
			o.further = o.further[1:]
		}
		return true
	})
}

// close takes what has been halted and has made way. Once its clean-ups have ended, its leaves have no say.
func (e *Executor) close(b built) {
	e.whenClean(b, func() {
		if b.CloseNext() {
			e.jobs.Add(b.CloseNext)
		}
	})
}
