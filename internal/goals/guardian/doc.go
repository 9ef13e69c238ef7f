// Package guardian ends an executor's goals when the executor itself dies or hangs.
//
// The guardian is a second process with its own place in the ROS graph. In the executor
// a Supervisor tells it of each goal before the goal is sent, and gives heartbeats from the
// loop. In that process a Guardian keeps a ledger on standby, and lets it loose when the
// orders end or the heartbeats stop. Supervisor and Guardian do no I/O, and so also run on virtual
// time; Exec and Run join them with pipes and a page of memory. The package may import goals, journal, ros, heap and loop.
package guardian
