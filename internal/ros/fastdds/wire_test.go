//go:build cgo

package fastdds

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

func TestNamesOnTheWire(t *testing.T) {
	topic, err := messageTopic(ros.Topic{Name: "/spin/_action/feedback", Type: "nav2_msgs/action/Spin_FeedbackMessage"})
	require.NoError(t, err)
	assert.Equal(t, ddsTopic{name: "rt/spin/_action/feedback", typ: "nav2_msgs::action::dds_::Spin_FeedbackMessage_"}, topic)
	assert.Equal(t, "nav2_msgs/action/Spin_FeedbackMessage", rosType(topic.typ))

	requests, replies, err := serviceTopics(ros.Service{Name: "/a/stop", Type: "std_srvs/srv/Trigger"})
	require.NoError(t, err)
	assert.Equal(t,
		[]string{"rq/a/stopRequest", "std_srvs::srv::dds_::Trigger_Request_", "rr/a/stopReply", "std_srvs::srv::dds_::Trigger_Response_"},
		[]string{requests.name, requests.typ, replies.name, replies.typ})
}

func TestBadNames(t *testing.T) {
	for topic, want := range map[ros.Topic]string{
		{Name: "/a", Type: "std_msgs/Bool"}:                               "not of the form package/kind/Name",
		{Name: "/a", Type: "std_msgs//Bool"}:                              "not of the form package/kind/Name",
		{Name: "a", Type: "std_msgs/msg/Bool"}:                            "does not start with a slash",
		{Name: "/" + strings.Repeat("a", 253), Type: "std_msgs/msg/Bool"}: "too long",
	} {
		_, err := messageTopic(topic)
		assert.ErrorContains(t, err, want)
	}
}

func TestCycloneTag(t *testing.T) {
	tag := callTag{client: 0x1122334455667788, seq: 5}
	for plain, tagged := range map[string]string{
		"00010000ab": "00010000" + "8877665544332211" + "0500000000000000" + "ab",
		"00000000ab": "00000000" + "1122334455667788" + "0000000000000005" + "ab",
	} {
		data, err := hex.DecodeString(plain)
		require.NoError(t, err)
		assert.Equal(t, tagged, hex.EncodeToString(tag.insert(data)))

		got, rest, ok := cutTag(tag.insert(data))
		assert.True(t, ok)
		assert.Equal(t, tag, got)
		assert.Equal(t, plain, hex.EncodeToString(rest))
	}
	_, _, ok := cutTag(make([]byte, 19))
	assert.False(t, ok)
}

func TestGraphEntry(t *testing.T) {
	for _, size := range []int{24, 16} {
		g := graph{node: ros.Identity{Name: "bt", Namespace: "/"}}
		gid := func(first string) string { return first + strings.Repeat("00", size-1) }
		assert.Equal(t,
			"00010000"+gid("01")+"01000000"+"020000002f000000"+"0300000062740000"+"01000000"+gid("02")+"02000000"+gid("03")+gid("04"),
			hex.EncodeToString(g.entitiesInfo(size, guid{1}, []guid{{2}}, []guid{{3}, {4}})))
	}
}

func TestTheAnnouncedHashIsThatOfShortGIDs(t *testing.T) {
	typ, err := rosmsg.Embedded().Message("rmw_dds_common/msg/ParticipantEntitiesInfo")
	require.NoError(t, err)
	assert.Equal(t, typ.Layouts()[1].Hash(), announcements.hash)
}

func TestHashInUserData(t *testing.T) {
	for data, want := range map[string]string{
		"":                                   "",
		ros.UserData("RIHS01_ab"):            "RIHS01_ab",
		"clientid= 1.10;typehash=RIHS01_ab;": "RIHS01_ab",
		"typehash=RIHS00_00;":                "",
		"nottypehash=RIHS01_ab;":             "",
	} {
		assert.Equal(t, want, ros.HashIn(data), data)
	}
}
