package soak

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// mutants are faults planted in the ledger. Each edits one place, and is on while mutant() names it.
var mutants = []struct {
	name, file, old, edit string
	breaks                string // the invariant
}{
	{"no retry", "ledger/cancel.go", `case g.Server != s || g.Wanted()`, `$old || mutant() == $name && g.cancel.asked`, "leak"},
	{"no handover", "ledger/send.go", `l.conflicts(g)); blocker != nil`, `$old && mutant() != $name`, "overlap"},
	{"no stores", "store.go", `	r := g.Record()`, `$old; if mutant() == $name { return }`, "leak"},
	{"no sweep", "nav2/policy.go", `p.sweep(s)`, `if mutant() != $name { $old }`, "leak"},
	{"no sweep after a death", "nav2/sweep.go", `!state.Over() ||`, `!state.Over() && mutant() != $name ||`, "leak"},
	{"any inner goal is ours", "nav2/sweep.go", `	if parent == nil {`, `if mutant() == $name { parent, sure = s.Ended[len(s.Ended)-1], true }; $old`, "foreign cancel"},
	{"goals are sent again", "flush.go", `g.request = nil`, `if mutant() == $name { c.SendGoal(g.request, func(bool) {}) }; $old`, "sent twice"},
	{"calls are never forgotten", "flush.go", `if *slot != nil`, `$old && mutant() != $name`, "calls in flight"},
	{"only the newest id is cancelled", "ledger/update.go", `l.Abandon(prev, why)`, `if mutant() != $name { $old } else { prev.line.next = nil }`, "leak"},
	{"the old goal decides", "ledger/update.go", `|| g.Cancelled())`, `|| mutant() == $name $old`, "wrong result"},
	{"updates pile up", "ledger/send.go", `if g.awaitedBy(next) {`, `if mutant() == $name && next.line.prev != nil && g != next.line.prev { continue }; $old`, "two updates"},
	{"a parked update is waited for", "nav2/policy.go", `p.seemsParked(g)`, `$old && mutant() != $name`, "hang"},
}

// TestTheJudgeHasTeeth runs the simulation on broken ledgers, and expects it to fail.
// They exist only in an overlay that this test compiles, so the product has no switch for them.
func TestTheJudgeHasTeeth(t *testing.T) {
	if testing.Short() {
		t.Skip("SKIPPED under -short: it compiles and runs the soak again for each planted fault")
	}
	binary := buildMutants(t)
	run := func(mutant string, args ...string) (string, error) {
		cmd := exec.CommandContext(t.Context(), binary, append(args, "-test.run=TestSoak")...)
		cmd.Env = append(os.Environ(), "MUTANT="+mutant)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	out, err := run("", "-seeds=200")
	require.NoError(t, err, "with no fault on: %s", out)
	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) {
			out, err := run(m.name, "-seeds=10000", "-until="+m.breaks)
			require.Error(t, err, "the fault went unnoticed")
			require.Regexp(t, `seed \d+: `+m.breaks+": ", out)
			require.Regexp(t, `(?s)to repeat it: .* -seed \d+\n.* starts\n.*VIOLATION`, out)
		})
	}
}

func buildMutants(t *testing.T) (binary string) {
	sources := map[string]string{}
	for _, m := range mutants {
		folder := filepath.Dir(m.file)
		sources[filepath.Join(folder, "mutant.go")] = "package " + filepath.Base(filepath.Join("goals", folder)) +
			`; import "os"; var planted = os.Getenv("MUTANT"); func mutant() string { return planted }`
		if sources[m.file] == "" {
			sources[m.file] = string(must(os.ReadFile(filepath.Join("../goals", m.file))))
		}
		require.Equal(t, 1, strings.Count(sources[m.file], m.old), "%s has changed: plant %q anew", m.file, m.name)
		edit := strings.NewReplacer("$old", m.old, "$name", `"`+m.name+`"`).Replace(m.edit)
		sources[m.file] = strings.Replace(sources[m.file], m.old, edit, 1)
	}
	dir, replace := t.TempDir(), map[string]string{}
	for file, source := range sources {
		mutated := filepath.Join(dir, strings.ReplaceAll(file, "/", "_"))
		require.NoError(t, os.WriteFile(mutated, []byte(source), 0o600))
		replace[must(filepath.Abs(filepath.Join("../goals", file)))] = mutated
	}
	overlay, binary := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "mutants.test")
	require.NoError(t, os.WriteFile(overlay, must(json.Marshal(map[string]any{"Replace": replace})), 0o600))
	out, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-overlay", overlay, "-o", binary, ".").CombinedOutput()
	require.NoError(t, err, "%s", out)
	return binary
}
