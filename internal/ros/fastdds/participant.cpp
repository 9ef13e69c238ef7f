//go:build cgo

#include "participant.hpp"

#include <fastdds/dds/log/StdoutErrConsumer.hpp>
#include <fastdds/rtps/transport/ChainingTransport.h>
#include <fastdds/rtps/transport/UDPv4TransportDescriptor.h>
#include <fastrtps/utils/IPLocator.h>
#include <fastrtps/xmlparser/XMLProfileManager.h>

namespace net = eprosima::fastdds::rtps;
using eprosima::fastrtps::xmlparser::XMLProfileManager;

namespace {
// How many participants' ports on this host are greeted directly, for peers
// that do not listen to multicast on loopback.
constexpr uint32_t localhost_peers = 64;

// Whether this thread is handling a datagram. A lease runs out on another.
thread_local bool receiving = false;

struct TappedUDP final : net::ChainingTransportDescriptor {
  TappedUDP(std::shared_ptr<net::UDPv4TransportDescriptor> udp, Tap &tap)
      : ChainingTransportDescriptor(udp), tap(&tap) {}
  net::TransportInterface *create_transport() const override;
  Tap *tap;
};

struct TappedTransport final : net::ChainingTransport {
  explicit TappedTransport(const TappedUDP &descriptor) : ChainingTransport(descriptor), descriptor(descriptor) {}

  net::TransportDescriptorInterface *get_configuration() override { return &descriptor; }

  // Unwrapped, because UDP opens new sockets unless it recognizes its own.
  bool OpenOutputChannel(net::SendResourceList &senders, const rtps::Locator_t &to) override {
    return low_level_transport_->OpenOutputChannel(senders, to);
  }

  bool send(rtps::SenderResource *sender, const rtps::octet *data, uint32_t size, rtps::LocatorsIterator *begin,
            rtps::LocatorsIterator *end, const std::chrono::steady_clock::time_point &timeout) override {
    return sender->send(data, size, begin, end, timeout);
  }

  void receive(net::TransportReceiverInterface *next, const rtps::octet *data, uint32_t size,
               const rtps::Locator_t &local, const rtps::Locator_t &remote) override {
    if (!descriptor.tap->await_start() || descriptor.tap->withholds(data, size)) return;
    receiving = true;
    next->OnDataReceived(data, size, local, remote);
    receiving = false;
    descriptor.tap->inspect(data, size);
  }

  TappedUDP descriptor;
};

net::TransportInterface *TappedUDP::create_transport() const { return new TappedTransport(*this); }

void configure_library() {
  // Errors go to stdout otherwise, where they would mix with a command's output.
  dds::Log::ClearConsumers();
  dds::Log::RegisterConsumer(std::make_unique<dds::StdoutErrConsumer>());
  dds::Log::SetVerbosity(dds::Log::Error);

  XMLProfileManager::loadDefaultXMLFile();
  // Delivery within the process would bypass the tap.
  eprosima::fastrtps::LibrarySettingsAttributes settings;
  settings.intraprocess_delivery = eprosima::fastrtps::INTRAPROCESS_OFF;
  XMLProfileManager::library_settings(settings);
}

rtps::Locator_t locator(const char *address, uint32_t port) {
  rtps::Locator_t out(port);
  rtps::IPLocator::setIPv4(out, address);
  return out;
}

// The lease stays at 20 s: a peer that has dropped us loses the replies it owes us.
rtps::RTPSParticipantAttributes attributes(uint32_t domain, bool localhost, Tap &tap) {
  eprosima::fastrtps::ParticipantAttributes profile;
  if (!localhost) XMLProfileManager::getDefaultParticipantAttributes(profile);
  rtps::RTPSParticipantAttributes out = profile.rtps;

  auto udp = std::make_shared<net::UDPv4TransportDescriptor>();
  for (auto &transport : out.userTransports) {
    if (auto own = std::dynamic_pointer_cast<net::UDPv4TransportDescriptor>(transport)) *udp = *own;
  }
  udp->non_blocking_send = true;
  udp->sendBufferSize = std::max(udp->sendBufferSize, 1u << 20);
  udp->receiveBufferSize = std::max(udp->receiveBufferSize, 2u << 20);
  if (localhost) {
    udp->interfaceWhiteList = {"127.0.0.1"};
    udp->maxInitialPeersRange = localhost_peers;
    out.builtin.initialPeersList.push_back(locator("239.255.0.1", out.port.getMulticastPort(domain)));
    out.builtin.initialPeersList.push_back(locator("127.0.0.1", 0));
  }
  // No shared memory: killed processes leave it in a state that cuts off the living.
  out.useBuiltinTransports = false;
  out.userTransports = {std::make_shared<TappedUDP>(udp, tap)};

  const char enclave[] = "enclave=/;";
  out.userData.assign(enclave, enclave + sizeof enclave);
  out.setName("/");
  // For announcements of any size. The dynamic modes would lose goodbyes, which are empty.
  out.builtin.readerHistoryMemoryPolicy = rtps::PREALLOCATED_WITH_REALLOC_MEMORY_MODE;
  out.builtin.writerHistoryMemoryPolicy = rtps::PREALLOCATED_WITH_REALLOC_MEMORY_MODE;
  return out;
}

template <class Endpoint> void tell(bt_queue &queue, bt_event_kind kind, const Endpoint &endpoint) {
  bt_event event{};
  event.kind = kind;
  event.from.guid = to_bytes(endpoint.guid());
  event.qos.best_effort = endpoint.m_qos.m_reliability.kind == dds::BEST_EFFORT_RELIABILITY_QOS;
  event.qos.latched = endpoint.m_qos.m_durability.kind != dds::VOLATILE_DURABILITY_QOS;
  std::string names = endpoint.topicName().to_string() + '\0' + endpoint.typeName().to_string();
  queue.push(event, names.data(), names.size());
}
} // namespace

void bt_participant::onParticipantDiscovery(rtps::RTPSParticipant *, rtps::ParticipantDiscoveryInfo &&change) {
  if (change.status == rtps::ParticipantDiscoveryInfo::DROPPED_PARTICIPANT) tap.dropped(to_bytes(change.info.m_guid));
  if (change.status == rtps::ParticipantDiscoveryInfo::DISCOVERED_PARTICIPANT) tap.found(to_bytes(change.info.m_guid));
}

void bt_participant::onWriterDiscovery(rtps::RTPSParticipant *, rtps::WriterDiscoveryInfo &&change) {
  bool gone = change.status == rtps::WriterDiscoveryInfo::REMOVED_WRITER;
  tell(queue, gone ? BT_GONE : BT_WRITER_FOUND, change.info);
  if (gone && receiving) tell(queue, BT_GOODBYE, change.info);
}

void bt_participant::onReaderDiscovery(rtps::RTPSParticipant *, rtps::ReaderDiscoveryInfo &&change) {
  bool gone = change.status == rtps::ReaderDiscoveryInfo::REMOVED_READER;
  tell(queue, gone ? BT_GONE : BT_READER_FOUND, change.info);
}

bt_participant *bt_participant_new(bt_queue *queue, uint32_t domain, bool localhost, bt_guid *guid) try {
  static std::once_flag configured;
  std::call_once(configured, configure_library);

  auto self = std::make_unique<bt_participant>(*queue);
  self->participant = rtps::RTPSDomain::createParticipant(domain, attributes(domain, localhost, self->tap), self.get());
  if (!self->participant) {
    dds::Log::Flush();
    return nullptr;
  }
  *guid = to_bytes(self->participant->getGuid());
  self->tap.start(*guid);
  return self.release();
} catch (const std::exception &) {
  return nullptr;
}

void bt_participant_free(bt_participant *self) {
  rtps::RTPSDomain::removeRTPSParticipant(self->participant);
  delete self;
}

void bt_watch(bt_participant *self, bt_guid local, bool on) { self->tap.watch(local, on); }
