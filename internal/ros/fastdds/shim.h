// The C face of the C++ side. Calls on one participant must not overlap.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bt_queue bt_queue;
typedef struct bt_participant bt_participant;
typedef struct bt_writer bt_writer;
typedef struct bt_reader bt_reader;

typedef struct {
  uint8_t bytes[16];
} bt_guid;

// A sample's name: its writer and its number there.
typedef struct {
  bt_guid guid;
  int64_t seq;
} bt_sample_id;

typedef enum {
  BT_SAMPLE,       // local received from.seq of from.guid; the payload follows
  BT_MATCHED,      // local now matches from.guid
  BT_UNMATCHED,    // local no longer does
  BT_HEARTBEAT,    // from.guid sent a heartbeat to the watched reader local, or to our participant
  BT_ACK,          // from.guid has everything of the watched writer local before from.seq
  BT_HELLO,        // from.guid has just matched the writer local, and asks for a heartbeat
  BT_WRITER_FOUND, // from.guid exists; "topic\0type\0user data" follows
  BT_READER_FOUND, // likewise
  BT_GONE,         // from.guid no longer does
  BT_GOODBYE,      // the writer from.guid, which has just gone, said so
} bt_event_kind;

typedef struct {
  bool best_effort;
  bool latched;
} bt_qos;

// size bytes follow each event.
typedef struct bt_event {
  struct bt_event *next; // the one before it in its list
  bt_event_kind kind;
  uint32_t size;
  uintptr_t kept;  // a handle on the payload in Go's memory, if that does not follow
  uint32_t lost;   // how many of the reader's samples were dropped just before
  int64_t arrived; // on CLOCK_MONOTONIC, if it was held
  bt_guid local;
  bt_sample_id from;
  bt_sample_id related;
  int64_t stamp;
  bt_qos qos;
} bt_event;

// Go takes and gives whole lists with atomic operations alone. A call into C
// would wake the runtime's monitor thread, which costs more than a message does.
typedef struct {
  bt_event *waiting, *spent;
  uint64_t drains;
} bt_lists;

typedef struct {
  char *name, *type, *user_data;
  bt_qos qos;
} bt_topic;

// Which of a writer's readers get a sample. Hashed ones announce a type hash.
typedef enum { BT_EVERYONE, BT_CYCLONE, BT_NOT_CYCLONE, BT_HASHED, BT_NOT_HASHED } bt_audience;

typedef enum {
  BT_PLAIN,     // sends everything to everyone
  BT_SELECTIVE, // is reliable, heeds the audience, and asks for an acknowledgment with every sample
  BT_URGENT,    // likewise, and soon asks again
} bt_writer_kind;

typedef struct {
  uint8_t ip[4];
  uint16_t port; // 0 for those of the domain's first participants
  uint8_t id;    // a discovery server's
} bt_address;

typedef struct {
  uint32_t domain, ports_per_host;
  bool profile; // whether those that were loaded apply
  bool loopback, multicast, alone;
  const bt_address *peers, *servers;
  size_t peer_count, server_count;
} bt_network;

// The queue signals the eventfd wake when it stops being empty.
bt_queue *bt_queue_new(int wake, bt_lists **lists);
void bt_queue_free(bt_queue *);

// Loads an XML file for the whole process, before its first participant.
bool bt_load_profile(const char *path);

// The constructors return NULL on failure.
bt_participant *bt_participant_new(bt_queue *, bt_network, bt_guid *guid);
// Its writers and readers must have been freed.
void bt_participant_free(bt_participant *);
// Turns BT_HEARTBEAT or BT_ACK on or off for a local endpoint.
void bt_watch(bt_participant *, bt_guid local, bool on);

bt_writer *bt_writer_new(bt_participant *, bt_topic, uint32_t depth, bt_writer_kind, bt_guid *guid);
// Samples are numbered from 1. A zero related is left out.
bool bt_write(bt_writer *, const uint8_t *data, uint32_t size, bt_audience, bt_sample_id related);
// Asks every reliable reader for an acknowledgment, even if nothing was written.
void bt_heartbeat(bt_writer *);
bool bt_all_acked(bt_writer *);
void bt_writer_free(bt_writer *);

// A watched reader is so before anyone can learn of it.
bt_reader *bt_reader_new(bt_participant *, bt_topic, bool watched, bt_guid *guid);
// Keeps the reader's newest samples out of the queue, in the list that it returns; or with depth 0 queues them again.
bt_event **bt_reader_hold(bt_reader *, uint32_t depth);
void bt_reader_free(bt_reader *);

#ifdef __cplusplus
}
#endif
