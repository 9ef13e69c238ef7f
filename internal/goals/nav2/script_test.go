package nav2_test

import (
	"testing"

	"bt_executor/internal/goals/ledger/ledgertest"
)

func TestScripts(t *testing.T) { ledgertest.Run(t, "testdata") }
