package cli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestValidateKnowsServiceGuardsAndCleanUps(t *testing.T) {
	const ask, drive = `<RosService service="free" type="std_srvs/Trigger"/>`, `<NavigateToGoal/>`
	above := func(control, first string) string { return "<" + control + ">" + first + drive + "</" + control + ">" }
	cleanUp := func(branch string) string { return `<TryCatch catch_on_halt="true">` + drive + branch + `</TryCatch>` }
	for xml, want := range map[string]string{
		above("ReactiveSequence", ask+`<Inverter>`+ask+`</Inverter>`):              "",
		above("ReactiveFallback", `<Sequence>`+ask+`<Spin/></Sequence>`):           "",
		above("ReactiveSequence", `<Sequence>`+ask+ask+`<Spin/></Sequence>`):       "Spin is started again on every tick",
		above("ReactiveSequence", `<Delay delay_msec="100">`+ask+`</Delay>`):       "RosService is started again on every tick",
		above("ReactiveSequence", `<ClearEntireCostmap service_name="clear_it"/>`): "ClearEntireCostmap is started again on every tick",

		cleanUp(`<Sequence>` + ask + `<Wait/></Sequence>`):                                        "",
		cleanUp(`<RosPublish topic="cmd_vel" type="geometry_msgs/Twist" message.linear.x="0"/>`):  "",
		cleanUp(`<RosPublish topic="cmd_vel" type="geometry_msgs/Twist" message.linear.x="-1"/>`): "with catch_on_halt, TryCatch skips RosPublish (t.xml:1) after a halt",
		cleanUp(`<Sequence>` + ask + `<BackUp/></Sequence>`):                                      "skips BackUp",
		cleanUp(`<RosAction action="turn" type="nav2_msgs/Spin"/>`):                               "skips RosAction",
		`<TryCatch>` + drive + `<BackUp/></TryCatch>`:                                             "",
	} {
		inFolderWith(t, map[string]string{"t.xml": xml})
		out, _ := withoutROS(t, "validate", "t.xml")
		if want == "" {
			want = "0 errors, 0 warnings"
		}
		assert.Contains(t, out, want, xml)
	}
}
