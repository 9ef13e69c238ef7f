package guardian

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"bt_executor/internal/descriptors"
	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosargs"
)

// Setup is the first thing that a guardian process is told.
type Setup struct {
	Executor            ros.Identity
	Journal             string          // the executor's file
	Observer            json.RawMessage // for the function that Run is given
	LogLevel            slog.Level
	NoConsole, NoRosout bool
}

// frugal keeps a guardian small. It has one thing to do at a time, and Go and glibc keep memory for each thread that might work.
// GOGC lets 1 MiB of garbage gather, rather than 4.
var frugal = []string{"GOMAXPROCS=1", "GOGC=25", "MALLOC_ARENA_MAX=1"}

// Exec launches guardians for a node by running this executable, whose command "guardian" must lead to Run.
// observer is what that makes the guardian's Observer from.
func Exec(node *rosargs.Args, journal string, observer json.RawMessage) Launcher {
	setup := Setup{Executor: node.Identity, Journal: journal, Observer: observer, LogLevel: node.LogLevel, NoConsole: node.NoConsole, NoRosout: node.NoRosout}
	// The flag comes first so that a test binary refuses it, rather than run its tests again.
	args := []string{"--for=" + node.Identity.FullName(), "guardian"}
	// One serves them all: a guardian that has been replaced looks at it no more.
	pulseFile, pulse, unshared := sharePulse()
	if unshared != nil {
		pulse = NewPulse(time.Now())
	}
	return func(replied func(Reply), ended func(error)) Link {
		ctx, kill := context.WithCancel(context.Background())
		p := &process{pulse: pulse, kill: kill, wake: make(chan struct{}, 1)}
		// Not the file's name, which a rebuild or an upgrade may have given to another program.
		cmd := exec.CommandContext(ctx, "/proc/self/exe", args...)
		cmd.Args[0], cmd.Stderr = os.Args[0], os.Stderr
		cmd.Env = append(os.Environ(), frugal...)
		// In its own session it gets nothing that is sent to our group or by our terminal.
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		go func() {
			defer kill()
			if unshared != nil {
				ended(unshared)
				return
			}
			ended(p.run(cmd, pulseFile, setup, replied))
		}()
		return p
	}
}

// process is a Link to a child that reads orders on its stdin, replies on descriptor 3, and has its Pulse on 4.
type process struct {
	pulse Pulse
	kill  func()
	wake  chan struct{}

	mu       sync.Mutex
	queue    []parcel
	released bool
}

type parcel struct {
	order Order
	sent  func()
}

func (p *process) Send(order Order, sent func()) {
	p.change(func() { p.queue = append(p.queue, parcel{order, sent}) })
}

func (p *process) Pulse() Pulse { return p.pulse }

func (p *process) Release() { p.change(func() { p.released = true }) }

func (p *process) Kill() { p.kill() }

func (p *process) change(f func()) {
	p.mu.Lock()
	f()
	p.mu.Unlock()
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// run lasts as long as the child.
func (p *process) run(cmd *exec.Cmd, pulse *os.File, setup Setup, replied func(Reply)) error {
	replies, theirs, err := os.Pipe()
	if err != nil {
		return err
	}
	defer replies.Close()
	cmd.ExtraFiles = []*os.File{theirs, pulse}
	orders, err := cmd.StdinPipe()
	if err == nil {
		descriptors.Keep()
		err = cmd.Start()
	}
	theirs.Close()
	if err != nil {
		return err
	}
	defer p.Release()
	go func() {
		defer orders.Close()
		p.write(json.NewEncoder(orders), setup)
	}()
	for decoder := json.NewDecoder(replies); ; {
		var reply Reply
		if decoder.Decode(&reply) != nil {
			return cmd.Wait()
		}
		replied(reply)
	}
}

// write sends orders until they are released or the child is gone. What is in the pipe outlives us.
func (p *process) write(orders *json.Encoder, setup Setup) {
	if orders.Encode(setup) != nil {
		return
	}
	for released := false; !released; {
		<-p.wake
		p.mu.Lock()
		queue := p.queue
		p.queue, released = nil, p.released
		p.mu.Unlock()
		for _, parcel := range queue {
			if orders.Encode(parcel.order) != nil {
				return
			}
			parcel.sent()
		}
	}
}
