package transporttest

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/gofrs/flock"
)

// Tests use domains that people rarely choose, and whose ports lie below the
// ephemeral range, which starts within domain 101.
const firstDomain, lastDomain = 50, 100

// Domain gives the test a ROS domain that no other test on this machine has until
// it ends. Use it with Identity.Localhost, or with ROS_LOCALHOST_ONLY=1.
func Domain(t testing.TB) int {
	t.Helper()
	if testing.Short() {
		t.Skip("SKIPPED under -short: it needs real DDS")
	}
	var lastErr error
	// In random order, so that one just given up, perhaps by a killed test whose children live on, is rarely next.
	for _, i := range rand.Perm(lastDomain - firstDomain + 1) {
		domain := firstDomain + i
		// Not in TMPDIR, which can differ between processes that share the ports.
		path := fmt.Sprintf("/tmp/bt_executor-test-domain-%d.lock", domain)
		lock := flock.New(path, flock.SetPermissions(0o644))
		locked, err := lock.TryLock()
		if locked {
			t.Cleanup(func() { _ = lock.Close() })
			return domain
		}
		if err != nil {
			lastErr = err
		}
	}
	t.Fatalf("ROS domains %d to %d are all taken by other tests (last error: %v)", firstDomain, lastDomain, lastErr)
	return 0
}
