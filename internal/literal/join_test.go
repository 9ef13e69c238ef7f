package literal_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"bt_executor/internal/literal"
)

func TestJoinListKeepsItemsApart(t *testing.T) {
	for want, items := range map[string][]string{
		"": {}, "a;": {"a"}, "1;0;0": {"1", "0", "0"}, `["1;0;0"]`: {"1;0;0"}, `["1;0;0","2;3;0"]`: {"1;0;0", "2;3;0"}, `["a|b","c"]`: {"a|b", "c"}, `["a",""]`: {"a", ""},
	} {
		assert.Equal(t, want, literal.JoinList(items))
	}
}
