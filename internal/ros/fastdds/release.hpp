// What differs between Fast DDS 2.6 to 2.14 and Fast DDS 3.
#pragma once

#ifdef BT_FASTDDS3
#include <fastdds/config.hpp>
#include <fastdds/rtps/RTPSDomain.hpp>
#include <fastdds/rtps/builtin/data/ParticipantBuiltinTopicData.hpp>
#include <fastdds/rtps/builtin/data/PublicationBuiltinTopicData.hpp>
#include <fastdds/rtps/builtin/data/SubscriptionBuiltinTopicData.hpp>
#include <fastdds/rtps/builtin/data/TopicDescription.hpp>
#include <fastdds/rtps/history/ReaderHistory.hpp>
#include <fastdds/rtps/history/WriterHistory.hpp>
#include <fastdds/rtps/participant/RTPSParticipant.hpp>
#include <fastdds/rtps/participant/RTPSParticipantListener.hpp>
#include <fastdds/rtps/reader/RTPSReader.hpp>
#include <fastdds/rtps/reader/ReaderListener.hpp>
#include <fastdds/rtps/transport/ChainingTransport.hpp>
#include <fastdds/rtps/transport/UDPv4TransportDescriptor.hpp>
#include <fastdds/rtps/writer/RTPSWriter.hpp>
#include <fastdds/rtps/writer/WriterListener.hpp>
#include <fastdds/utils/IPLocator.hpp>
#elif __has_include(<fastrtps/config.h>)
#include <fastdds/rtps/RTPSDomain.h>
#include <fastdds/rtps/history/ReaderHistory.h>
#include <fastdds/rtps/history/WriterHistory.h>
#include <fastdds/rtps/participant/RTPSParticipant.h>
#include <fastdds/rtps/participant/RTPSParticipantListener.h>
#include <fastdds/rtps/reader/RTPSReader.h>
#include <fastdds/rtps/reader/ReaderListener.h>
#include <fastdds/rtps/transport/ChainingTransport.h>
#include <fastdds/rtps/transport/UDPv4TransportDescriptor.h>
#include <fastdds/rtps/writer/StatefulWriter.h>
#include <fastdds/rtps/writer/WriterListener.h>
#include <fastrtps/attributes/TopicAttributes.h>
#include <fastrtps/utils/IPLocator.h>
#include <fastrtps/xmlparser/XMLProfileManager.h>
#else
#error "There is no Fast DDS 2 on the compiler's path. Run make, which finds ROS's Fast DDS or Fast DDS 3, or installs one."
#endif

#include <fastdds/dds/publisher/qos/WriterQos.hpp>
#include <fastdds/dds/subscriber/qos/ReaderQos.hpp>
#include <fastdds/rtps/interfaces/IReaderDataFilter.hpp>

namespace dds = eprosima::fastdds::dds;
namespace net = eprosima::fastdds::rtps;

#ifdef BT_FASTDDS3
// Picks a name by the release: 2's, then 3's.
#define BT_NAME(two, three) three
namespace rtps = eprosima::fastdds::rtps;
using Duration = dds::Duration_t;
using Protocol = rtps::DiscoveryProtocol;

// Fast DDS 3 exports this method but no longer installs its header, and nothing public sends
// a heartbeat while all is acknowledged. The class begins with its RTPSWriter.
namespace eprosima {
namespace fastdds {
namespace rtps {
class StatefulWriter {
public:
  bool send_periodic_heartbeat(bool final, bool liveliness);
};
} // namespace rtps
} // namespace fastdds
} // namespace eprosima

inline rtps::StatefulWriter *stateful(rtps::RTPSWriter *reliable) {
  return reinterpret_cast<rtps::StatefulWriter *>(reliable);
}

inline rtps::TopicDescription describe(const char *topic, const char *type) {
  rtps::TopicDescription out;
  out.topic_name = topic;
  out.type_name = type;
  return out;
}

inline void deliver_through_sockets() {
  eprosima::fastdds::LibrarySettings settings;
  settings.intraprocess_delivery = eprosima::fastdds::INTRAPROCESS_OFF;
  rtps::RTPSDomain::set_library_settings(settings);
}

inline void add_server(rtps::DiscoverySettings &discovery, uint8_t, const rtps::Locator_t &at) {
  discovery.m_DiscoveryServers.push_back(at);
}
#else
#define BT_NAME(two, three) two
namespace rtps = eprosima::fastrtps::rtps;
using Duration = eprosima::fastrtps::Duration_t;
using Protocol = rtps::DiscoveryProtocol_t;

inline rtps::StatefulWriter *stateful(rtps::RTPSWriter *reliable) { return static_cast<rtps::StatefulWriter *>(reliable); }

inline eprosima::fastrtps::TopicAttributes describe(const char *topic, const char *type) {
  eprosima::fastrtps::TopicAttributes out(topic, type);
  out.auto_fill_type_object = out.auto_fill_type_information = false;
  return out;
}

inline void deliver_through_sockets() {
  eprosima::fastrtps::LibrarySettingsAttributes settings;
  settings.intraprocess_delivery = eprosima::fastrtps::INTRAPROCESS_OFF;
  eprosima::fastrtps::xmlparser::XMLProfileManager::library_settings(settings);
}

inline void add_server(rtps::DiscoverySettings &discovery, uint8_t id, const rtps::Locator_t &at) {
  net::RemoteServerAttributes server;
  net::get_server_client_default_guidPrefix(id, server.guidPrefix);
  server.metatrafficUnicastLocatorList.push_back(at);
  discovery.m_DiscoveryServers.push_back(server);
}
#endif
