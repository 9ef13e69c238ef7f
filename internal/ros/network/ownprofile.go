package network

import (
	"fmt"
)

// ownProfile turns shared memory off: killed processes leave it in a state that cuts off the living,
// and it does not reach another user or container. It has a lost packet resent soon, not after 3 s.
// It is no text/template, which would have the linker keep every method of every package: 4 MiB of resident memory.
const ownProfile = `<?xml version="1.0" encoding="UTF-8"?>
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
        <maxInitialPeersRange>%[1]d</maxInitialPeersRange>
        %[2]s
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="bt_executor" is_default_profile="true">
      <rtps>
        <userTransports><transport_id>udp</transport_id></userTransports>
        <useBuiltinTransports>false</useBuiltinTransports>
        <builtin>
          <discovery_config>
            %[3]s
          </discovery_config>
          %[4]s
        </builtin>
      </rtps>
    </participant>
    <data_writer profile_name="bt_executor_writer" is_default_profile="true">
      <times>
        <%[5]s><sec>0</sec><nanosec>50000000</nanosec></%[5]s>
        <%[6]s><sec>0</sec><nanosec>1000000</nanosec></%[6]s>
      </times>
    </data_writer>
  </profiles>
</dds>
`

func (r Reach) profile(fastDDS3 bool) string {
	var interfaces, ignored, locators string
	if r.Loopback {
		interfaces = "<interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>"
	}
	if r.Alone {
		ignored = "<ignoreParticipantFlags>FILTER_DIFFERENT_HOST|FILTER_DIFFERENT_PROCESS</ignoreParticipantFlags>"
	}
	if !r.Multicast {
		locators = "<metatrafficUnicastLocatorList><locator><udpv4/></locator></metatrafficUnicastLocatorList>"
	}
	if len(r.Peers) > 0 {
		const peer = "<locator><udpv4><address>%v</address></udpv4></locator>"
		if locators += "<initialPeersList>"; r.Multicast {
			locators += fmt.Sprintf(peer, "239.255.0.1")
		}
		for _, address := range r.Peers {
			locators += fmt.Sprintf(peer, address)
		}
		locators += "</initialPeersList>"
	}
	heartbeat, nack := "heartbeatPeriod", "nackResponseDelay"
	if fastDDS3 {
		heartbeat, nack = "heartbeat_period", "nack_response_delay"
	}
	return fmt.Sprintf(ownProfile, PortsPerHost, interfaces, ignored, locators, heartbeat, nack)
}
