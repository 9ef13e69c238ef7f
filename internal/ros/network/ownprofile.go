package network

import (
	"strings"
	"text/template"
)

// ownProfile turns shared memory off: killed processes leave it in a state that cuts off the living,
// and it does not reach another user or container. It has a lost packet resent soon, not after 3 s.
var ownProfile = template.Must(template.New("").Parse(`<?xml version="1.0" encoding="UTF-8"?>
<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <library_settings><intraprocess_delivery>OFF</intraprocess_delivery></library_settings>
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>udp</transport_id>
        <type>UDPv4</type>
        <sendBufferSize>1048576</sendBufferSize>
        <receiveBufferSize>2097152</receiveBufferSize>
        <non_blocking_send>true</non_blocking_send>
        <maxInitialPeersRange>{{.Ports}}</maxInitialPeersRange>
        {{if .Loopback}}<interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>{{end}}
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="bt_executor" is_default_profile="true">
      <rtps>
        <userTransports><transport_id>udp</transport_id></userTransports>
        <useBuiltinTransports>false</useBuiltinTransports>
        <builtin>
          <discovery_config>
            {{if .Alone}}<ignoreParticipantFlags>FILTER_DIFFERENT_HOST|FILTER_DIFFERENT_PROCESS</ignoreParticipantFlags>{{end}}
          </discovery_config>
          {{if not .Multicast}}<metatrafficUnicastLocatorList><locator><udpv4/></locator></metatrafficUnicastLocatorList>{{end}}
          {{if .Peers}}<initialPeersList>
            {{if .Multicast}}<locator><udpv4><address>239.255.0.1</address></udpv4></locator>{{end}}
            {{range .Peers}}<locator><udpv4><address>{{.}}</address></udpv4></locator>{{end}}
          </initialPeersList>{{end}}
        </builtin>
      </rtps>
    </participant>
    <data_writer profile_name="bt_executor_writer" is_default_profile="true">
      <times>
        <{{.Heartbeat}}><sec>0</sec><nanosec>50000000</nanosec></{{.Heartbeat}}>
        <{{.Nack}}><sec>0</sec><nanosec>1000000</nanosec></{{.Nack}}>
      </times>
    </data_writer>
  </profiles>
</dds>
`))

func (r Reach) profile(fastDDS3 bool) string {
	values := struct {
		Reach
		Ports           int
		Heartbeat, Nack string
	}{r, PortsPerHost, "heartbeatPeriod", "nackResponseDelay"}
	if fastDDS3 {
		values.Heartbeat, values.Nack = "heartbeat_period", "nack_response_delay"
	}
	var text strings.Builder
	_ = ownProfile.Execute(&text, values) // which has every field that it names
	return text.String()
}
