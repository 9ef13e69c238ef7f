package ledger_test

import (
	"testing"

	"bt_executor/internal/goals/ledger/ledgertest"
)

func TestScripts(t *testing.T) { ledgertest.Run(t, "testdata") }

// What the ledger keeps for a policy shows only in what the policy does with it.
func TestThePolicysScripts(t *testing.T) { ledgertest.Run(t, "../nav2/testdata") }
