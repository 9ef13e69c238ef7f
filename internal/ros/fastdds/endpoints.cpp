//go:build cgo

#include "participant.hpp"
#include "payloads.hpp"

namespace {
using Match = BT_NAME(rtps::MatchingInfo &, const rtps::MatchingInfo &);

// Leaves room in a datagram for the headers.
constexpr uint16_t fragment_size = 64000;

Duration milliseconds(uint32_t n) { return {0, n * 1000000}; }

// Memory is taken for each sample and given back with it.
const rtps::HistoryAttributes unbounded(rtps::DYNAMIC_RESERVE_MEMORY_MODE, /*payload=*/64, /*initial=*/1, /*max=*/0);

// Sets what an endpoint does, and what it announces, to the same QoS.
template <class Announced> Announced apply(const bt_topic &topic, rtps::EndpointAttributes &endpoint) {
  Announced out;
  bt_qos qos = topic.qos;
  out.m_userData.assign(topic.user_data, topic.user_data + strlen(topic.user_data));
  out.m_reliability.kind = qos.best_effort ? dds::BEST_EFFORT_RELIABILITY_QOS : dds::RELIABLE_RELIABILITY_QOS;
  out.m_durability.kind = qos.latched ? dds::TRANSIENT_LOCAL_DURABILITY_QOS : dds::VOLATILE_DURABILITY_QOS;
  out.data_sharing.off();
  endpoint.reliabilityKind = qos.best_effort ? rtps::BEST_EFFORT : rtps::RELIABLE;
  endpoint.durabilityKind = out.m_durability.durabilityKind();
  endpoint.set_data_sharing_configuration(out.data_sharing);
  return out;
}

bt_event match(const rtps::GUID_t &local, const rtps::MatchingInfo &info) {
  bt_event event{};
  event.kind = info.status == rtps::MATCHED_MATCHING ? BT_MATCHED : BT_UNMATCHED;
  event.local = to_bytes(local);
  event.from.guid = to_bytes(info.remoteEndpointGuid);
  return event;
}

bt_sample_id to_id(const rtps::GUID_t &guid, const rtps::SequenceNumber_t &seq) {
  return {to_bytes(guid), int64_t(seq.to64long())};
}
} // namespace

struct bt_writer final : rtps::WriterListener, net::IReaderDataFilter {
  bt_writer(bt_participant &owner, bt_qos qos, uint32_t depth) : owner(owner), qos(qos), depth(depth) {}
  ~bt_writer() override {
    if (writer) rtps::RTPSDomain::removeRTPSWriter(writer);
  }

  void BT_NAME(onWriterMatched, on_writer_matched)(rtps::RTPSWriter *from, Match info) override {
    owner.queue.push(match(from->getGuid(), info));
  }

  void BT_NAME(onWriterChangeReceivedByAll, on_writer_change_received_by_all)(
      rtps::RTPSWriter *, rtps::CacheChange_t *change) override {
    if (!qos.latched) history.remove_change(change);
  }

  // The audience is kept in the instance handle, which a keyless topic neither uses nor sends.
  bool is_relevant(const rtps::CacheChange_t &change, const rtps::GUID_t &reader) const override {
    bool cyclone = reader.guidPrefix.value[0] == 0x01 && reader.guidPrefix.value[1] == 0x10;
    switch (change.instanceHandle.value[0]) {
    case BT_CYCLONE: return cyclone;
    case BT_NOT_CYCLONE: return !cyclone;
    case BT_HASHED: return owner.hashed(reader);
    case BT_NOT_HASHED: return !owner.hashed(reader);
    default: return true;
    }
  }

  bt_participant &owner;
  bt_qos qos;
  uint32_t depth;
#ifdef BT_FASTDDS3
  rtps::WriterHistory history{unbounded, SharedPayloads::pool()};
#else
  rtps::WriterHistory history{unbounded};
#endif
  rtps::RTPSWriter *writer = nullptr;
};

bt_writer *bt_writer_new(bt_participant *owner, bt_topic topic, uint32_t depth, bt_writer_kind kind, bt_guid *guid) try {
  rtps::WriterAttributes attributes;
  auto announced = apply<dds::WriterQos>(topic, attributes.endpoint);
  // Heartbeats repeat only while something is unacknowledged, so they cost nothing at rest.
  attributes.times.BT_NAME(heartbeatPeriod, heartbeat_period) = milliseconds(kind == BT_URGENT ? 20 : 100);
  attributes.times.BT_NAME(nackResponseDelay, nack_response_delay) = milliseconds(1);
#ifdef BT_FASTDDS3
  attributes.separate_sending = kind != BT_PLAIN;
#endif

  auto self = std::make_unique<bt_writer>(*owner, topic.qos, depth);
  self->writer = rtps::RTPSDomain::createRTPSWriter(owner->participant, attributes, &self->history, self.get());
  if (!self->writer) return nullptr;
#ifndef BT_FASTDDS3
  self->writer->set_separate_sending(kind != BT_PLAIN);
#endif
  if (kind != BT_PLAIN) BT_NAME(stateful(self->writer), self->writer)->reader_data_filter(self.get());
  auto description = describe(topic.name, topic.type);
  if (!owner->participant->BT_NAME(registerWriter, register_writer)(self->writer, description, announced)) return nullptr;
  *guid = to_bytes(self->writer->getGuid());
  return self.release();
} catch (const std::exception &) {
  return nullptr;
}

bool bt_write(bt_writer *self, const uint8_t *data, uint32_t size, bt_audience audience, bt_sample_id related) try {
  std::lock_guard<eprosima::BT_NAME(fastrtps, fastdds)::RecursiveTimedMutex> lock(self->writer->getMutex());
  if (self->history.getHistorySize() >= self->depth) self->history.remove_min_change();
  rtps::CacheChange_t *change = BT_NAME(self->writer->new_change([size] { return size; }, rtps::ALIVE),
                                        self->history.create_change(size, rtps::ALIVE));
  if (!change) return false;
  memcpy(change->serializedPayload.data, data, size);
  change->serializedPayload.length = size;
  change->instanceHandle.value[0] = audience;
  if (size > fragment_size) change->setFragmentSize(fragment_size);

  rtps::WriteParams params;
  if (related.seq != 0) {
    rtps::SampleIdentity &id = params.related_sample_identity();
    memcpy(id.writer_guid().guidPrefix.value, related.guid.bytes, 12);
    memcpy(id.writer_guid().entityId.value, related.guid.bytes + 12, 4);
    id.sequence_number() = rtps::SequenceNumber_t(int32_t(related.seq >> 32), uint32_t(related.seq));
  }
  if (self->history.add_change(change, params)) return true;
  BT_NAME(self->writer, (&self->history))->release_change(change);
  return false;
} catch (const std::exception &) {
  return false;
}

void bt_heartbeat(bt_writer *self) {
  // Only a liveliness heartbeat is sent when nothing is unacknowledged.
  if (!self->qos.best_effort) stateful(self->writer)->send_periodic_heartbeat(/*final=*/false, /*liveliness=*/true);
}

bool bt_all_acked(bt_writer *self) { return self->qos.best_effort || self->writer->wait_for_all_acked({0, 0}); }

void bt_writer_free(bt_writer *self) { delete self; }

struct bt_reader final : rtps::ReaderListener {
  explicit bt_reader(bt_queue &queue) : queue(queue), mailbox(queue) {}
  ~bt_reader() override {
    if (reader) rtps::RTPSDomain::removeRTPSReader(reader);
  }

  void BT_NAME(onReaderMatched, on_reader_matched)(rtps::RTPSReader *from, Match info) override {
    queue.push(match(from->getGuid(), info));
  }

  void BT_NAME(onNewCacheChangeAdded, on_new_cache_change_added)(
      rtps::RTPSReader *from, const rtps::CacheChange_t *const change) override {
    if (change->kind == rtps::ALIVE) {
      // On receipt, Fast DDS files the related identity under this name.
      const rtps::SampleIdentity &related = change->write_params.sample_identity();
      bt_event event{};
      event.kind = BT_SAMPLE;
      event.local = to_bytes(from->getGuid());
      event.from = to_id(change->writerGUID, change->sequenceNumber);
      event.related = to_id(related.writer_guid(), related.sequence_number());
      event.stamp = change->sourceTimestamp.to_ns();
      mailbox.put(event, change->serializedPayload.data, change->serializedPayload.length);
    }
    history.remove_change(const_cast<rtps::CacheChange_t *>(change));
  }

  bt_queue &queue;
  Mailbox mailbox;
  rtps::ReaderHistory history{unbounded};
  rtps::RTPSReader *reader = nullptr;
};

bt_reader *bt_reader_new(bt_participant *owner, bt_topic topic, bool watched, bt_guid *guid) try {
  rtps::ReaderAttributes attributes;
  auto announced = apply<dds::ReaderQos>(topic, attributes.endpoint);
  attributes.times.BT_NAME(heartbeatResponseDelay, heartbeat_response_delay) = milliseconds(1);

  auto self = std::make_unique<bt_reader>(owner->queue);
#ifdef BT_FASTDDS3
  self->reader = rtps::RTPSDomain::createRTPSReader(owner->participant, attributes, SharedPayloads::pool(), &self->history, self.get());
#else
  self->reader = rtps::RTPSDomain::createRTPSReader(owner->participant, attributes, &self->history, self.get());
#endif
  if (!self->reader) return nullptr;
  *guid = to_bytes(self->reader->getGuid());
  owner->tap.watch(*guid, watched);
  auto description = describe(topic.name, topic.type);
  if (!owner->participant->BT_NAME(registerReader, register_reader)(self->reader, description, announced)) return nullptr;
  return self.release();
} catch (const std::exception &) {
  return nullptr;
}

bt_event **bt_reader_hold(bt_reader *self, uint32_t depth) {
  self->mailbox.hold(depth);
  return &self->mailbox.held;
}

void bt_reader_free(bt_reader *self) { delete self; }
