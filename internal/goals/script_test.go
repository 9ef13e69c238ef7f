package goals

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

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

var update = flag.Bool("update", false, "rewrite testdata with what the ledger does now")

// TestLedgerScripts plays testdata/*.txt. Each race is a script: "== name" starts a new
// ledger, a plain line is something that happens, and the indented lines under it are
// exactly what the ledger does in answer. Servers are there and answer probes unless told otherwise.
func TestLedgerScripts(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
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
	t      *testing.T
	ledger Ledger
	now    time.Time
	next   time.Time
	goals  map[string]*Goal
	told   map[*Goal]bool
	stamps map[string]int64
	mute   map[string]bool
	slow   bool // stores never answer
	out    []string

	stores bool // what they are told is shown
}

func newStage(t *testing.T) *stage {
	start := time.Unix(1e9, 0)
	s := &stage{t: t, now: start, goals: map[string]*Goal{}, told: map[*Goal]bool{}, stamps: map[string]int64{}, mute: map[string]bool{}}
	for _, name := range []string{"nav", "backup", "inner", "peer"} {
		s.ledger.Link(start, name, true, true)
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

func (s *stage) do(words []string) {
	l, arg := &s.ledger, words[1]
	g := s.goals[arg]
	switch words[0] {
	case "want": // want GOAL ACTION [base] [inner[=ACTION]] [sweep-on-abort] [nav2] [feedback=D]
		r := Request{Route: Route{Action: words[2]}, Owner: "Leaf"}
		for _, option := range words[3:] {
			switch name, value, _ := strings.Cut(option, "="); name {
			case "base":
				r.Resource = name
			case "inner":
				r.Inner, r.Peers = []string{cmp.Or(value, "inner")}, []string{"peer"}
			case "nav2":
				r.Nav2Server = true
			case "sweep-on-abort":
				r.SweepOnAbort = true
			case "feedback":
				r.Limits.Feedback = s.duration(value)
			}
		}
		s.goals[arg] = l.Want(s.now, idOf(arg), r)
	case "recover", "entrust": // recover GOAL ACTION [inner]
		record := Record{ID: idOf(arg), Route: Route{Action: words[2]}, Owner: "Leaf", Time: s.now, Accepted: true}
		if len(words) > 3 {
			record.Inner = []string{"inner"}
		}
		map[string]func(time.Time, Record){"recover": l.Recover, "entrust": l.Entrust}[words[0]](s.now, record)
	case "announce": // announce GOAL ACTION entrusts a goal that is about to be sent, by a leaf that waits 1s for the accept
		l.Entrust(s.now, Record{ID: idOf(arg), Route: Route{Action: words[2]}, Owner: "Leaf", Time: s.now, AcceptTimeout: time.Second})
	case "take": // take over
		l.TakeOver(s.now)
	case "halt":
		s.told[g] = true
		l.Abandon(s.now, g, "halted")
	case "accept", "reject":
		l.GoalAnswered(s.now, g, words[0] == "accept")
	case "cancel-answer":
		l.CancelAnswered(s.now, g, ros.CancelAnswer(slices.Index([]string{"accepted", "refused", "unknown", "terminated"}, words[2])))
	case "result":
		l.ResultAnswered(s.now, g, stateNamed(words[2]), rosmsg.Message{})
	case "feedback":
		l.Feedback(s.now, g.Action, g.ID)
	case "foreign-feedback": // foreign-feedback GOAL ACTION
		l.Feedback(s.now, words[2], idOf(arg))
	case "status": // status ACTION GOAL=STATE...; a goal is stamped when it is first listed
		var list []ros.GoalStatus
		published := s.now
		for _, entry := range words[2:] {
			name, state, _ := strings.Cut(entry, "=")
			if name == "age" { // first in the list: how long ago it was published
				published = s.now.Add(-s.duration(state))
				continue
			}
			if s.stamps[name] == 0 {
				s.stamps[name] = published.UnixNano() + int64(len(s.stamps))
			}
			list = append(list, ros.GoalStatus{ID: idOf(name), Stamp: s.stamps[name], State: stateNamed(state), Listed: published.UnixNano()})
		}
		l.Status(s.now, arg, list)
	case "servers": // servers ACTION NAME...
		var ids []ros.GID
		for _, name := range words[2:] {
			ids = append(ids, ros.GID(idOf(name)))
		}
		l.Servers(arg, ids)
	case "mute":
		s.mute[arg] = true
	case "unmute":
		s.mute[arg] = false
	case "unmatch", "match":
		l.Link(s.now, arg, words[0] == "match", words[0] == "match")
	case "restart":
		l.FoundAnew(s.now, arg)
		l.Link(s.now, arg, true, true)
	case "guarded", "unguarded":
		l.Guarded(arg, words[0] == "guarded")
	case "without": // without acknowledgments
		l.unacknowledged = true
	case "slow":
		s.slow = true
	case "show": // show stores
		s.stores = true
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
	case "is":
		s.out = append(s.out, fmt.Sprintf("  %v", l.Settled()))
	default:
		s.t.Fatalf("unknown step %q", words)
	}
}

func (s *stage) poll(prefix string) {
	say := func(format string, args ...any) { s.out = append(s.out, "  "+prefix+fmt.Sprintf(format, args...)) }
	for again := true; again; {
		again = false
		batch := s.ledger.Poll(s.now)
		s.next = batch.Next
		for _, e := range batch.Events {
			if e.Kind == Ended || e.Kind == Stuck || e.Kind == Adopted {
				say("%s %c: %s", e.Kind, e.Goal[0], e.Text)
			}
		}
		for _, c := range slices.Clone(batch.Commands) {
			if verb := map[CommandKind]string{Send: "send", Cancel: "cancel", AskResult: "ask"}[c.Kind]; verb != "" {
				s.goals[string(c.Goal.ID[0])] = c.Goal
				say("%s %c", verb, c.Goal.ID[0])
			}
			if verb := map[CommandKind]string{Remember: "remember", Forget: "forget"}[c.Kind]; verb != "" && s.stores {
				say("%s %c", verb, c.Goal.ID[0])
			}
			if c.Kind == Remember && !s.slow {
				s.ledger.Stored(c.Goal)
				again = true
			}
			if c.Kind == Probe && !s.mute[c.Action] {
				s.ledger.Heard(s.now, c.Action)
				again = true
			}
		}
	}
	for name := 'a'; name <= 'z'; name++ {
		if g := s.goals[string(name)]; g != nil && g.Outcome() != Pending && !s.told[g] {
			s.told[g] = true
			say("leaf %c %s", name, map[Outcome]string{Succeeded: "succeeds", Failed: "fails: " + g.Reason()}[g.Outcome()])
		}
	}
}
