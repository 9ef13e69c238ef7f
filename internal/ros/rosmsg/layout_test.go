package rosmsg

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The hashes are those that Jazzy installs beside its definitions.
func TestHashesAreJazzys(t *testing.T) {
	for name, want := range map[string]string{
		"std_msgs/msg/String":                                 "RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18",
		"std_msgs/msg/Empty":                                  "RIHS01_20b625256f32d5dbc0d04fee44f43c41e51c70d3502f84b4a08e7a9c26a96312",
		"std_msgs/msg/Byte":                                   "RIHS01_41e1a3345f73fe93ede006da826a6ee274af23dd4653976ff249b0f44e3e798f",
		"std_msgs/msg/Char":                                   "RIHS01_3ad2d04dd29ba19d04b16659afa3ccaedd691914b02a64e82e252f2fa6a586a9",
		"nav_msgs/msg/Odometry":                               "RIHS01_3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0",
		"rcl_interfaces/msg/ParameterDescriptor":              "RIHS01_52175dbfda6c51153101d33d2a9da05743f66f02d5ab2ca9ec4709b46b73d704",
		"sensor_msgs/msg/Range":                               "RIHS01_b42b62562e93cbfe9d42b82fe5994dfa3d63d7d5c90a317981703f7388adff3a",
		"action_msgs/srv/CancelGoal_Response":                 "RIHS01_35e682cf3f510e83c70a82a4aac888496dedee56773bf9d8e5e0aa81f9e1c960",
		"nav2_msgs/action/FollowWaypoints_SendGoal_Request":   "RIHS01_9fa0988dacd6ca16e16c3d6f854a19aa413ba354d9ff55f8d93395ab2f525c23",
		"nav2_msgs/action/FollowWaypoints_GetResult_Response": "RIHS01_7ab1988a42cff9cf0effe22d523680ba5c9053d6c52bfeafd06df5ddd3e68604",
		"nav2_msgs/action/NavigateToPose_FeedbackMessage":     "RIHS01_9d1f6fa2eb975ce733b419ac2e97b134d8ff92b6478b6559feed9a50bdfd82b3",
	} {
		typ, err := Embedded().Message(name)
		require.NoError(t, err)
		if layouts := typ.Layouts(); layouts != nil {
			assert.NotEqual(t, want, typ.Hash(), name)
			typ = layouts[1]
		}
		assert.Equal(t, want, typ.Hash(), name)
	}
}

func TestAGoalKeepsItsMeaningInEachLayout(t *testing.T) {
	action, err := Embedded().Action("nav2_msgs/action/FollowWaypoints")
	require.NoError(t, err)
	typ, poses := action.SendGoal.Request, []Message{{"header": Message{"frame_id": "map"}}}
	as := func(layout int, loops any) (Message, error) {
		goal := Message{"poses": poses}
		if loops != nil {
			goal["number_of_loops"] = loops
		}
		payload, err := typ.Encode(Message{"goal": goal})
		require.NoError(t, err)
		if payload, err = typ.Recast(payload, layout); err != nil {
			return nil, err
		}
		assert.Equal(t, []byte{0, 1, 0, 0}, payload[:headerSize], "the mark stays off the wire")
		return typ.Layouts()[layout].Decode(payload)
	}
	for _, c := range []struct {
		layout      int
		loops, want any
	}{{0, nil, nil}, {0, IfDefined{3}, nil}, {1, nil, uint32(0)}, {1, 3, uint32(3)}, {1, IfDefined{3}, uint32(3)}} {
		got, err := as(c.layout, c.loops)
		require.NoError(t, err)
		assert.Equal(t, "map", got.Text("goal.poses[0].header.frame_id"))
		assert.Equal(t, c.want, got.Sub("goal")["number_of_loops"])
	}
	_, err = as(0, 3)
	assert.ErrorContains(t, err, `has no field "number_of_loops"`)
}

func TestOnlyEmbeddedTypesHaveLayouts(t *testing.T) {
	r := NewRegistry(nil)
	require.NoError(t, r.Define("my/msg/Ring", "sensor_msgs/Range[] ranges"))
	ring, err := r.Message("my/msg/Ring")
	require.NoError(t, err)
	assert.Len(t, ring.Layouts(), 2)
	assert.True(t, ring.Always("ranges[0].range"))
	assert.False(t, ring.Always("ranges[0].variance"))

	r = NewRegistry(nil)
	require.NoError(t, r.Define("sensor_msgs/msg/Range", "float32 range"))
	own, err := r.Message("sensor_msgs/msg/Range")
	require.NoError(t, err)
	assert.Nil(t, own.Layouts())
}

func TestAListOfPosesIsKiltedsGoals(t *testing.T) {
	for name, field := range map[string]string{"NavigateThroughPoses": "poses", "ComputePathThroughPoses": "goals"} {
		action, err := Embedded().Action("nav2_msgs/action/" + name)
		require.NoError(t, err)
		typ, poses := action.SendGoal.Request, []Message{{"header": Message{"frame_id": "map"}}, {"pose": Message{"position": Message{"x": 2}}}}
		require.Len(t, typ.Layouts(), 3)
		for n, layout := range typ.Layouts() {
			payload, err := typ.Encode(Message{"goal": Message{field: poses}})
			require.NoError(t, err)
			payload, err = typ.Recast(payload, n)
			require.NoError(t, err)
			got, err := layout.Decode(payload)
			require.NoError(t, err)
			assert.Equal(t, 2.0, got.Poses("goal." + field)[1].Float("pose.position.x"))
			assert.Equal(t, []string{"", "", "map"}[n], got.Text("goal."+field+".header.frame_id"))
		}
	}
}
