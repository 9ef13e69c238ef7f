package config_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/config"
)

func TestTheReadmeShowsTheMissionThatShips(t *testing.T) {
	readme, err := os.ReadFile("../README.md")
	require.NoError(t, err)
	words := func(pattern string, text []byte) []string {
		found := regexp.MustCompile("(?s)" + pattern).FindSubmatch(text)
		require.NotNil(t, found, pattern)
		return strings.Fields(string(found[1]))
	}
	assert.Equal(t, words(`<BehaviorTree ID="Mission">(.*)</BehaviorTree>`, config.Mission), words("```xml(.*?)```", readme))
}
