//go:build cgo

// Who can reach the participant: its profile, its transport and how it looks for others.

#include <fastdds/dds/domain/DomainParticipantFactory.hpp>
#include <fastdds/dds/log/StdoutErrConsumer.hpp>

#include "participant.hpp"

namespace {
// Errors go to stdout otherwise, where they would mix with a command's output. The variables have been
// read and judged in Go, whose copy of the environment stays; each release would apply others of them.
void configure_library() {
  dds::Log::ClearConsumers();
  dds::Log::RegisterConsumer(std::make_unique<dds::StdoutErrConsumer>());
  dds::Log::SetVerbosity(dds::Log::Error);
  for (auto name : {"FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE", "FASTDDS_ENVIRONMENT_FILE",
                    "FASTDDS_BUILTIN_TRANSPORTS", "ROS_DISCOVERY_SERVER", "ROS2_EASY_MODE"}) {
    unsetenv(name);
  }
  setenv("SKIP_DEFAULT_XML_FILE", "1", /*overwrite=*/1);
}

void configure_library_once() {
  static std::once_flag configured;
  std::call_once(configured, configure_library);
}

rtps::Locator_t locator(const bt_address &address) {
  rtps::Locator_t out(address.port);
  rtps::IPLocator::setIPv4(out, address.ip);
  return out;
}

// On loopback, the profile's interfaces and addresses are left out.
void apply_profile(bool loopback, rtps::RTPSParticipantAttributes &out, net::UDPv4TransportDescriptor &udp) {
  auto factory = dds::DomainParticipantFactory::get_instance();
  factory->load_profiles();
  const dds::DomainParticipantQos &qos = factory->get_default_participant_qos();
  out.allocation = qos.allocation();
  out.properties = qos.properties();
  out.port = qos.wire_protocol().port;
  out.builtin.discovery_config = qos.wire_protocol().builtin.discovery_config;
  if (out.builtin.discovery_config.discoveryProtocol == Protocol::SERVER) out.prefix = qos.wire_protocol().prefix;
  if (loopback) return;
  out.builtin = qos.wire_protocol().builtin;
  out.defaultUnicastLocatorList = qos.wire_protocol().default_unicast_locator_list;
  out.defaultMulticastLocatorList = qos.wire_protocol().default_multicast_locator_list;
  for (auto &transport : qos.transport().user_transports) {
    if (auto own = std::dynamic_pointer_cast<net::UDPv4TransportDescriptor>(transport)) udp = *own;
  }
}
} // namespace

bool bt_load_profile(const char *path) try {
  configure_library_once();
  bool loaded = dds::DomainParticipantFactory::get_instance()->load_XML_profiles_file(path) ==
                BT_NAME(eprosima::fastrtps::types::ReturnCode_t, dds)::RETCODE_OK;
  dds::Log::Flush();
  return loaded;
} catch (const std::exception &) {
  return false;
}

void apply_network(const bt_network &network, rtps::RTPSParticipantAttributes &out, net::UDPv4TransportDescriptor &udp) {
  configure_library_once();
  if (network.profile) apply_profile(network.loopback, out, udp);
  if (network.loopback) udp.interfaceWhiteList = {"127.0.0.1"};

  auto &builtin = out.builtin;
  auto &discovery = builtin.discovery_config;
  if (network.alone) {
    discovery = {};
    discovery.ignoreParticipantFlags = rtps::ParticipantFilteringFlags(
        rtps::FILTER_DIFFERENT_HOST | rtps::FILTER_DIFFERENT_PROCESS | rtps::FILTER_SAME_PROCESS);
  }
  // As in Fast DDS, a profile's own choice of protocol goes before the variable.
  if (discovery.discoveryProtocol == Protocol::SIMPLE && network.server_count > 0) {
    discovery.discoveryProtocol = Protocol::CLIENT;
    for (size_t i = 0; i < network.server_count; i++) add_server(discovery, network.servers[i].id, locator(network.servers[i]));
  }
  // A plain client is told only of endpoints that match its own, and so could watch no others.
  if (discovery.discoveryProtocol == Protocol::CLIENT) discovery.discoveryProtocol = Protocol::SUPER_CLIENT;
  if (discovery.discoveryProtocol != Protocol::SIMPLE) return;

  // Fast DDS uses multicast unless it is given a unicast locator, which may be a blank one; and
  // greets by multicast unless it is given peers.
  if (!network.multicast) {
    builtin.metatrafficMulticastLocatorList.clear();
    if (builtin.metatrafficUnicastLocatorList.empty()) builtin.metatrafficUnicastLocatorList.push_back(rtps::Locator_t());
  }
  if (network.peer_count == 0) return;
  if (builtin.initialPeersList.empty() && builtin.metatrafficUnicastLocatorList.empty()) {
    builtin.initialPeersList.push_back(locator({{239, 255, 0, 1}, uint16_t(out.port.getMulticastPort(network.domain)), 0}));
  }
  udp.maxInitialPeersRange = std::max(udp.maxInitialPeersRange, network.ports_per_host);
  for (size_t i = 0; i < network.peer_count; i++) builtin.initialPeersList.push_back(locator(network.peers[i]));
}
