#pragma once

#include <cstring>

#include "release.hpp"
#include "tap.hpp"

struct bt_participant final : rtps::RTPSParticipantListener {
  explicit bt_participant(bt_queue &queue) : queue(queue), tap(queue) {}
#ifdef BT_FASTDDS3
  void on_participant_discovery(rtps::RTPSParticipant *, rtps::ParticipantDiscoveryStatus status,
                                const rtps::ParticipantBuiltinTopicData &peer, bool &) override;
  void on_writer_discovery(rtps::RTPSParticipant *, rtps::WriterDiscoveryStatus status,
                           const rtps::PublicationBuiltinTopicData &writer, bool &) override;
  void on_reader_discovery(rtps::RTPSParticipant *, rtps::ReaderDiscoveryStatus status,
                           const rtps::SubscriptionBuiltinTopicData &reader, bool &) override;
#else
  void onParticipantDiscovery(rtps::RTPSParticipant *, rtps::ParticipantDiscoveryInfo &&) override;
  void onWriterDiscovery(rtps::RTPSParticipant *, rtps::WriterDiscoveryInfo &&) override;
  void onReaderDiscovery(rtps::RTPSParticipant *, rtps::ReaderDiscoveryInfo &&) override;
#endif

  // Whether a reader announces a type hash. That is known before it is matched.
  bool hashed(const rtps::GUID_t &reader);
  void note_reader(const rtps::GUID_t &reader, bool hashed);

  bt_queue &queue;
  Tap tap;
  rtps::RTPSParticipant *participant = nullptr;
  std::mutex mutex;
  std::set<rtps::GUID_t> hashed_readers;
};

// Fills in a participant's discovery, and the transport that it is to use.
void apply_network(const bt_network &, rtps::RTPSParticipantAttributes &, net::UDPv4TransportDescriptor &);

inline bt_guid to_bytes(const rtps::GUID_t &guid) {
  bt_guid out;
  memcpy(out.bytes, guid.guidPrefix.value, 12);
  memcpy(out.bytes + 12, guid.entityId.value, 4);
  return out;
}
