# What the executor is doing, and why. Latched on ~/status.

string UNCONFIGURED="unconfigured"  # no tree is loaded
string INACTIVE="inactive"          # loaded, but not activated
string STARTING="starting"          # waiting for a first message on each input
string RUNNING="running"
string PAUSED="paused"              # by ~/pause, or for an operator
string IDLE="idle"                  # there is no work; the guards go on
string FAULTED="faulted"            # a tick met an error; the guards above it go on
string STOPPING="stopping"          # halted, and waiting for its goals to end
string FINALIZED="finalized"

builtin_interfaces/Time stamp
string state
string state_reason

string tree         # the ID of the order, or else of the main tree
string tree_status  # its root's last result: IDLE, RUNNING, SUCCESS, FAILURE or SKIPPED
string tree_reason  # the leaf that decided that result, and why

Activity[] running  # the running leaves
Activity[] goals    # the goals that are not over, the halted ones included

string last_stop    # why the robot last stopped; empty if it has not
builtin_interfaces/Time last_stop_time  # on the wall clock

string[] problems   # the warnings and errors on /diagnostics

Order[] orders      # in the order in which they will run, the running one first
