// Package ledgertest plays scripts against a ledger under the nav2 policy. Only tests import it.
package ledgertest

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"bt_executor/internal/goals/ledger"
	"bt_executor/internal/goals/nav2"
	"bt_executor/internal/ros"
)

var update = flag.Bool("update", false, "rewrite testdata with what the ledger does now")

// Run plays the files *.txt in a folder. Each race is a script: "== name" starts a new
// ledger, a plain line is something that happens, and the indented lines under it are
// exactly what the ledger does in answer. Servers are there and answer probes unless told otherwise.
func Run(t *testing.T, folder string) {
	files, err := filepath.Glob(filepath.Join(folder, "*.txt"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		var played []string
		for _, section := range strings.Split(string(text), "== ")[1:] {
			name, script, _ := strings.Cut(section, "\n")
			t.Run(name, func(t *testing.T) {
				script = strings.TrimSpace(script)
				transcript := newStage(t).play(script)
				played = append(played, "== "+name+"\n"+transcript+"\n")
				if !*update {
					require.Equal(t, script, transcript)
				}
			})
		}
		if *update && len(played) == strings.Count(string(text), "== ") {
			require.NoError(t, os.WriteFile(file, []byte(strings.Join(played, "\n")), 0o644))
		}
	}
}

type stage struct {
	t       *testing.T
	ledger  ledger.Ledger
	now     time.Time
	next    time.Time
	goals   map[string]*ledger.Goal
	awaited map[*ledger.Goal]bool // by a leaf
	stamps  map[string]int64
	ahead   map[string]time.Duration   // each server's clock
	lag     map[string][]time.Duration // of its next answers about the time
	simTime bool
	mute    map[string]bool
	slow    bool  // stores never answer
	apart   int64 // nanoseconds, between the stamps of goals that come together
	polls   int
	out     []string

	shown map[string]bool
}

const maxPolls = 1_000_000

var start = time.Unix(1e9, 0)

func newStage(t *testing.T) *stage {
	s := &stage{t: t, apart: 1, now: start, goals: map[string]*ledger.Goal{}, awaited: map[*ledger.Goal]bool{}, stamps: map[string]int64{}, ahead: map[string]time.Duration{}, lag: map[string][]time.Duration{}, shown: map[string]bool{}, mute: map[string]bool{}}
	s.ledger.Policy = nav2.New(&s.ledger)
	for _, name := range []string{"nav", "backup", "inner", "peer"} {
		s.ledger.At(start).Link(s.ledger.Server(name), true, true)
	}
	return s
}

func idOf(name string) (id ros.GoalID) {
	id[0] = name[0]
	return id
}

func (s *stage) play(script string) string {
	for line := range strings.SplitSeq(script, "\n") {
		if strings.HasPrefix(line, "  ") {
			continue
		}
		s.out = append(s.out, line)
		if strings.HasPrefix(line, "#") {
			continue
		}
		for step := range strings.SplitSeq(line, ";") { // all within one tick
			s.do(strings.Fields(step))
		}
		s.poll("")
	}
	return strings.Join(s.out, "\n")
}

func (s *stage) duration(text string) time.Duration {
	d, err := time.ParseDuration(text)
	require.NoError(s.t, err)
	return d
}

func stateNamed(name string) (state ros.GoalState) {
	for state.String() != name {
		state++
	}
	return state
}

// request reads the options [base] [inner[=ACTION]] [sweep-on-abort] [nav2] [accept=D] [feedback=D].
func (s *stage) request(action string, options []string) ledger.Request {
	r, habits := ledger.Request{Action: action, Owner: "Leaf"}, nav2.Habits{}
	for _, option := range options {
		switch name, value, _ := strings.Cut(option, "="); name {
		case "base":
			r.Resource = name
		case "inner":
			habits.Inner, habits.Peers = []string{cmp.Or(value, "inner")}, []string{"peer"}
		case "nav2":
			habits.Parks = true
		case "sweep-on-abort":
			habits.SweepOnAbort = true
		case "accept":
			r.Limits.Accept = s.duration(value)
		case "feedback":
			r.Limits.Feedback = s.duration(value)
		default:
			s.t.Fatalf("unknown option %q", option)
		}
	}
	r.Terms = habits
	return r
}

func (s *stage) do(words []string) {
	l, arg := s.ledger.At(s.now), words[1]
	g := s.goals[arg]
	switch words[0] {
	case "want": // want GOAL ACTION [OPTION...]
		s.goals[arg] = l.Want(idOf(arg), s.request(words[2], words[3:]))
		s.awaited[s.goals[arg]] = true
	case "update": // update GOAL OLD
		delete(s.awaited, s.goals[words[2]])
		s.goals[arg] = l.Update(s.goals[words[2]], idOf(arg))
		s.awaited[s.goals[arg]] = true
	case "stalled":
		s.out = append(s.out, fmt.Sprintf("  %v", g.Stalled()))
	case "recover": // recover GOAL ACTION [OPTION...], which was sent at the start by the clock called sender
		l.Adopt(ledger.Record{ID: idOf(arg), Request: s.request(words[2], words[3:]), Time: start.Add(s.ahead["sender"]), Accepted: true}, ledger.Recovered, "an earlier run left it behind")
	case "entrust", "announce": // entrust GOAL ACTION [OPTION...]; one that is announced is about to be sent
		l.Adopt(ledger.Record{ID: idOf(arg), Request: s.request(words[2], words[3:]), Time: s.now, Accepted: words[0] == "entrust"}, ledger.Entrusted, "its executor died")
	case "dismiss":
		l.Dismiss(idOf(arg))
	case "stand": // stand by
		l.Standby = true
	case "take": // take over
		l.TakeOver()
	case "halt":
		delete(s.awaited, g)
		l.Abandon(g, "halted")
	case "accept", "reject":
		l.GoalAnswered(g, words[0] == "accept")
	case "cancel-answer":
		l.CancelAnswered(g, ros.CancelAnswer(slices.Index([]string{"accepted", "refused", "unknown", "terminated"}, words[2])))
	case "result":
		l.ResultAnswered(g, stateNamed(words[2]))
	case "feedback":
		if _, news := l.Feedback(g.Server, g.ID, 0); news && s.shown["changes"] {
			s.out = append(s.out, "  news")
		}
	case "foreign-feedback": // foreign-feedback GOAL ACTION
		l.Feedback(l.Server(words[2]), idOf(arg), 0)
	case "status": // status ACTION GOAL=STATE...; a goal is stamped when it is first listed
		var list []ros.GoalStatus
		published := s.now.Add(s.ahead[arg])
		for _, entry := range words[2:] {
			name, state, _ := strings.Cut(entry, "=")
			if name == "age" { // first in the list: how long ago it was published
				published = published.Add(-s.duration(state))
				continue
			}
			if s.stamps[name] == 0 {
				s.stamps[name] = published.UnixNano() + s.apart*int64(len(s.stamps))
				if s.simTime {
					s.stamps[name] -= start.Add(s.ahead[arg] - time.Second).UnixNano()
				}
			}
			list = append(list, ros.GoalStatus{ID: idOf(name), Stamp: s.stamps[name], State: stateNamed(state), Listed: published.UnixNano()})
		}
		l.Status(l.Server(arg), list)
	case "servers": // servers ACTION NAME...
		var ids []ros.GID
		for _, name := range words[2:] {
			ids = append(ids, ros.GID(idOf(name)))
		}
		l.Server(arg).ServedBy(ids)
	case "clock": // clock ACTION AHEAD [WAY-THERE/WAY-BACK...], the delays of its next answers about the time
		s.ahead[arg] = s.duration(words[2])
		for _, trip := range words[3:] {
			there, back, _ := strings.Cut(trip, "/")
			s.lag[arg] = append(s.lag[arg], s.duration(there), s.duration(back))
		}
	case "pause": // pause time
		s.apart = 0
	case "simulate": // simulate time
		s.simTime = true
	case "mute":
		s.mute[arg] = true
	case "unmute":
		s.mute[arg] = false
	case "unmatch", "match":
		l.Link(l.Server(arg), words[0] == "match", words[0] == "match")
	case "restart":
		l.FoundAnew(l.Server(arg))
		l.Link(l.Server(arg), true, true)
	case "guarded", "unguarded":
		if l.Server(arg).Guarded(words[0] == "guarded") && s.shown["changes"] {
			s.out = append(s.out, "  news")
		}
	case "without": // without acknowledgments
		l.NoAcknowledgments = true
	case "slow":
		s.slow = true
	case "show": // show stores, clocks, changes or probes
		s.shown[arg] = true
	case "stall":
		s.now = s.now.Add(s.duration(arg))
	case "wait", "quietly": // quietly hides the repeated cancels and asks
		from, end := len(s.out), s.now.Add(s.duration(arg))
		for began := s.now; !s.next.IsZero() && !s.next.After(end); {
			s.now = s.next
			s.poll(fmt.Sprintf("+%v ", s.now.Sub(began)))
		}
		s.now = end
		if words[0] == "quietly" {
			s.out = append(s.out[:from], slices.DeleteFunc(slices.Clone(s.out[from:]), func(line string) bool {
				return strings.Contains(line, "s cancel ") || strings.Contains(line, "s ask ")
			})...)
		}
	case "is": // is settled
		s.out = append(s.out, fmt.Sprintf("  %v", l.Settled()))
	case "why": // why GOAL waits
		s.out = append(s.out, "  for "+g.Waiting())
	case "record": // record GOAL
		record := g.Record()
		s.out = append(s.out, fmt.Sprintf("  %v old, accepted: %v", s.now.Sub(record.Time), record.Accepted))
	case "list": // list unanswered, or list ACTION: its active goals, and how many are recent
		if arg == "unanswered" {
			s.out = append(s.out, fmt.Sprintf("  %v", l.Unanswered()))
		} else {
			s.out = append(s.out, fmt.Sprintf("  %d active, %d recent", len(l.Server(arg).Active), len(l.Server(arg).Recent)))
		}
	default:
		s.t.Fatalf("unknown step %q", words)
	}
}

// tellTime answers at once, as if it had been asked as long ago as the round trip takes.
func (s *stage) tellTime(action string) {
	var there, back time.Duration
	if lag := s.lag[action]; len(lag) > 0 {
		there, back, s.lag[action] = lag[0], lag[1], lag[2:]
	}
	s.ledger.TimeAnswered(s.ledger.Server(action), s.now.Add(-there-back), s.now.Add(s.ahead[action]-back).UnixNano())
}

func (s *stage) poll(prefix string) {
	say := func(format string, args ...any) { s.out = append(s.out, "  "+prefix+fmt.Sprintf(format, args...)) }
	for again := !s.ledger.Standby; again; {
		again = false
		if s.polls++; s.polls > maxPolls {
			s.t.Fatal("the ledger never rests")
		}
		batch := s.ledger.At(s.now).Poll()
		s.next = batch.Next
		if batch.Changed && s.shown["changes"] {
			say("changed")
		}
		for _, e := range batch.Events {
			if e.Kind == ledger.Ended || e.Kind == ledger.Stuck || e.Kind == ledger.Adopted {
				say("%s %c: %s", e.Kind, e.Goal[0], e.Text)
			}
		}
		for _, c := range slices.Clone(batch.Commands) {
			if verb := map[ledger.CommandKind]string{ledger.Send: "send", ledger.Cancel: "cancel", ledger.AskResult: "ask"}[c.Kind]; verb != "" {
				s.goals[string(c.Goal.ID[0])] = c.Goal
				say("%s %c", verb, c.Goal.ID[0])
			}
			if verb := map[ledger.CommandKind]string{ledger.Remember: "remember", ledger.Forget: "forget"}[c.Kind]; verb != "" && s.shown["stores"] {
				say("%s %c", verb, c.Goal.ID[0])
			}
			if c.Kind == ledger.Remember && !s.slow {
				s.ledger.Stored(c.Goal)
				again = true
			}
			if c.Kind == ledger.Probe && s.shown["probes"] {
				say("probe %s", c.Action)
			}
			if c.Kind == ledger.AskTime && s.shown["clocks"] {
				say("time? %s", c.Action)
			}
			if c.Kind == ledger.AskTime && !s.mute[c.Action] {
				s.tellTime(c.Action)
				again = true
			}
			if c.Kind == ledger.Probe && !s.mute[c.Action] {
				s.ledger.Heard(s.ledger.Server(c.Action))
				again = true
			}
		}
	}
	for name := 'a'; name <= 'z'; name++ {
		if g := s.goals[string(name)]; g != nil && !g.Wanted() && s.awaited[g] {
			delete(s.awaited, g)
			say("leaf %c %s", name, map[ledger.Outcome]string{ledger.Succeeded: "succeeds", ledger.Failed: "fails: " + g.Reason()}[g.Outcome()])
		}
	}
}
