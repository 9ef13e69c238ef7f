package guardian

import (
	"time"

	"bt_executor/internal/goals"
	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/ros"
)

const (
	// beatGap is the most time between heartbeats. There are none while no goal is open.
	beatGap = 500 * time.Millisecond
	// HangLimit is how long an executor with an open goal may be silent.
	HangLimit = 2 * time.Second
	// Patience is how long a guardian waits for a server that it cannot reach. What is left stays in the journal.
	Patience = 15 * time.Second
)

// Order is a message to the guardian. At most one field is set; with none it asks for a Reply.
// Both ends are the same executable, so the form needs no version.
type Order struct {
	Expect   *goals.Route  `json:"expect,omitempty"`
	Remember *goals.Record `json:"remember,omitempty"`
	Forget   ros.GoalID    `json:"forget,omitzero"`
	Dismiss  bool          `json:"dismiss,omitempty"`
	Exiting  bool          `json:"exiting,omitempty"` // so the end of the orders is no death
}

// Reply is a message from the guardian. The zero Reply answers the zero Order.
type Reply struct {
	TookOver bool `json:"took_over,omitempty"` // it takes no more orders
	// Whether it could now cancel a goal on an action.
	Action  string `json:"action,omitempty"`
	Reaches bool   `json:"reaches,omitempty"`
}

// Loss is how a guardian lost its executor.
type Loss uint8

// The losses.
const (
	Died   Loss = iota
	Hung        // for HangLimit, with a goal open
	Exited      // in good order, but for its goals
)

// Observer hears what a guardian does, on the loop. It must not block.
type Observer interface {
	// Lost comes first, if anything does.
	Lost(Loss)
	Goal(ledger.Event)
	// Close comes last, away from the loop. failure says which goals may be left.
	Close(failure error)
}

// Link is one guardian, as its Supervisor sees it. No method may block.
type Link interface {
	// Send queues an order. If it gets as far as to outlive this process, sent is called, on any goroutine.
	Send(order Order, sent func())
	// Pulse is the one that the guardian looks at.
	Pulse() Pulse
	// Release ends the orders, after those queued.
	Release()
	// Kill ends the guardian.
	Kill()
}

// Launcher starts a guardian without waiting for it. On any goroutine, it then calls
// replied with each reply, and ended once the guardian has exited or failed to start.
type Launcher func(replied func(Reply), ended func(error)) Link
