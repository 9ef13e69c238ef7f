//go:build cgo

#include "participant.hpp"

namespace {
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

  // A peer on this host may give only its outward address, as Jazzy's do under ROS_LOCALHOST_ONLY.
  // Older releases then drop it if we keep to loopback, where it listens too.
  bool transform_remote_locator(const rtps::Locator_t &remote, rtps::Locator_t &result) const override {
    if (ChainingTransport::transform_remote_locator(remote, result)) return true;
    if (!IsLocatorSupported(remote) || !is_local_locator(remote)) return false;
    rtps::Locator_t loopback = remote;
    rtps::IPLocator::setIPv4(loopback, 127, 0, 0, 1);
    return ChainingTransport::transform_remote_locator(loopback, result);
  }

  // Nothing is sent through here, since the channels are unwrapped.
#ifdef BT_FASTDDS3
  bool send(rtps::SenderResource *sender, const std::vector<rtps::NetworkBuffer> &data, uint32_t size,
#else
  bool send(rtps::SenderResource *sender, const rtps::octet *data, uint32_t size,
#endif
            rtps::LocatorsIterator *begin, rtps::LocatorsIterator *end,
            const std::chrono::steady_clock::time_point &timeout) override {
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

// The lease stays at 20 s: a peer that has dropped us loses the replies it owes us.
rtps::RTPSParticipantAttributes attributes(const bt_network &network, Tap &tap) {
  rtps::RTPSParticipantAttributes out;
  auto udp = std::make_shared<net::UDPv4TransportDescriptor>();
  apply_network(network, out, *udp);
  udp->non_blocking_send = true;
  udp->sendBufferSize = std::max(udp->sendBufferSize, 1u << 20);
  udp->receiveBufferSize = std::max(udp->receiveBufferSize, 2u << 20);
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

// An endpoint as discovery reports it.
struct Discovered {
  rtps::GUID_t guid;
  std::string topic, type;
  const dds::ReliabilityQosPolicy &reliability;
  const dds::DurabilityQosPolicy &durability;
  const std::vector<rtps::octet> &user_data;
};

template <class Data> Discovered discovered(const Data &e) {
#ifdef BT_FASTDDS3
  return {e.guid, e.topic_name.to_string(), e.type_name.to_string(), e.reliability, e.durability, e.user_data.data_vec()};
#else
  return {e.guid(), e.topicName().to_string(), e.typeName().to_string(),
          e.m_qos.m_reliability, e.m_qos.m_durability, e.m_qos.m_userData.data_vec()};
#endif
}

void tell(bt_queue &queue, bt_event_kind kind, const Discovered &endpoint) {
  bt_event event{};
  event.kind = kind;
  event.from.guid = to_bytes(endpoint.guid);
  event.qos.best_effort = endpoint.reliability.kind == dds::BEST_EFFORT_RELIABILITY_QOS;
  event.qos.latched = endpoint.durability.kind != dds::VOLATILE_DURABILITY_QOS;
  std::string text = endpoint.topic + '\0' + endpoint.type + '\0';
  text.append(endpoint.user_data.begin(), endpoint.user_data.end());
  queue.push(event, text.data(), text.size());
}

template <class Status> void participant_changed(bt_participant &self, Status status, const rtps::GUID_t &peer) {
  if (status == Status::DROPPED_PARTICIPANT) self.tap.dropped(to_bytes(peer));
  if (status == Status::DISCOVERED_PARTICIPANT) self.tap.found(to_bytes(peer));
}

template <class Status> void writer_changed(bt_participant &self, Status status, const Discovered &writer) {
  bool gone = status == Status::REMOVED_WRITER;
  tell(self.queue, gone ? BT_GONE : BT_WRITER_FOUND, writer);
  if (gone && receiving) tell(self.queue, BT_GOODBYE, writer);
}

template <class Status> void reader_changed(bt_participant &self, Status status, const Discovered &reader) {
  bool gone = status == Status::REMOVED_READER;
  std::string user_data(reader.user_data.begin(), reader.user_data.end());
  self.note_reader(reader.guid, !gone && user_data.find("typehash=") != std::string::npos);
  tell(self.queue, gone ? BT_GONE : BT_READER_FOUND, reader);
}
} // namespace

#ifdef BT_FASTDDS3
void bt_participant::on_participant_discovery(rtps::RTPSParticipant *, rtps::ParticipantDiscoveryStatus status,
                                              const rtps::ParticipantBuiltinTopicData &peer, bool &) {
  participant_changed(*this, status, peer.guid);
}

void bt_participant::on_writer_discovery(rtps::RTPSParticipant *, rtps::WriterDiscoveryStatus status,
                                         const rtps::PublicationBuiltinTopicData &writer, bool &) {
  writer_changed(*this, status, discovered(writer));
}

void bt_participant::on_reader_discovery(rtps::RTPSParticipant *, rtps::ReaderDiscoveryStatus status,
                                         const rtps::SubscriptionBuiltinTopicData &reader, bool &) {
  reader_changed(*this, status, discovered(reader));
}
#else
void bt_participant::onParticipantDiscovery(rtps::RTPSParticipant *, rtps::ParticipantDiscoveryInfo &&change) {
  participant_changed(*this, change.status, change.info.m_guid);
}

void bt_participant::onWriterDiscovery(rtps::RTPSParticipant *, rtps::WriterDiscoveryInfo &&change) {
  writer_changed(*this, change.status, discovered(change.info));
}

void bt_participant::onReaderDiscovery(rtps::RTPSParticipant *, rtps::ReaderDiscoveryInfo &&change) {
  reader_changed(*this, change.status, discovered(change.info));
}
#endif

bool bt_participant::hashed(const rtps::GUID_t &reader) {
  std::lock_guard<std::mutex> lock(mutex);
  return hashed_readers.count(reader);
}

void bt_participant::note_reader(const rtps::GUID_t &reader, bool hashed) {
  std::lock_guard<std::mutex> lock(mutex);
  if (hashed) {
    hashed_readers.insert(reader);
  } else {
    hashed_readers.erase(reader);
  }
}

bt_participant *bt_participant_new(bt_queue *queue, bt_network network, bt_guid *guid) try {
  auto self = std::make_unique<bt_participant>(*queue);
  auto settings = attributes(network, self->tap);
  // Delivery within the process would bypass the tap.
  static std::once_flag told;
  std::call_once(told, deliver_through_sockets);
  self->participant = rtps::RTPSDomain::createParticipant(network.domain, settings, self.get());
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
