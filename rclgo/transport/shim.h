// What cgo cannot do itself: call through a function pointer, be called without waking Go, and pass Go bytes
// inside a struct.
#pragma once

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <time.h>

#include <rcl/error_handling.h>
#include <rcl/graph.h>
#include <rcl/rcl.h>
#include <rmw/rmw.h>
#include <rosidl_typesupport_introspection_c/field_types.h>
#include <rosidl_typesupport_introspection_c/message_introspection.h>

typedef rosidl_typesupport_introspection_c__MessageMembers bt_members;
typedef rosidl_typesupport_introspection_c__MessageMember bt_member;

static inline void *bt_call_getter(void *getter) { return ((void *(*)(void))getter)(); }

static inline void *bt_message_new(const bt_members *type) {
  void *message = calloc(1, type->size_of_);
  type->init_function(message, ROSIDL_RUNTIME_C_MSG_INIT_ALL);
  return message;
}

static inline void bt_message_free(const bt_members *type, void *message) {
  type->fini_function(message);
  free(message);
}

// Lends bytes to a function that only reads them.
static inline rmw_serialized_message_t bt_borrow(uint8_t *data, size_t size) {
  return (rmw_serialized_message_t){data, size, size, rcutils_get_default_allocator()};
}

static inline rmw_ret_t bt_deserialize(uint8_t *data, size_t size, const void *type, void *message) {
  rmw_serialized_message_t bytes = bt_borrow(data, size);
  return rmw_deserialize(&bytes, type, message);
}

static inline rmw_ret_t bt_publish(const rmw_publisher_t *publisher, uint8_t *data, size_t size) {
  rmw_serialized_message_t bytes = bt_borrow(data, size);
  return rmw_publish_serialized_message(publisher, &bytes, NULL);
}

// Go reads and writes the last two with atomic operations.
typedef struct {
  int fd;          // an eventfd
  int32_t muted;   // whether that is left alone
  int64_t rung_at; // on CLOCK_MONOTONIC
} bt_bell;

static inline void bt_ring(const void *data, size_t messages) {
  bt_bell *bell = (bt_bell *)data;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  __atomic_store_n(&bell->rung_at, now.tv_sec * INT64_C(1000000000) + now.tv_nsec, __ATOMIC_SEQ_CST);
  if (!__atomic_load_n(&bell->muted, __ATOMIC_SEQ_CST)) eventfd_write(bell->fd, 1);
}

// Has the RMW's own thread ring a bell when a message has come.
static inline rmw_ret_t bt_listen(rmw_subscription_t *subscription, bt_bell *bell) {
  return rmw_subscription_set_on_new_message_callback(subscription, bt_ring, bell);
}

// Iron brought the type hashes and the discovery range.
#if __has_include(<rosidl_runtime_c/type_hash.h>)
#define BT_SINCE_IRON 1
#else
#define BT_SINCE_IRON 0
#endif

// Lists a topic's endpoints, with the type hashes that rclgo's list leaves out.
static inline rcl_ret_t bt_endpoints(const rcl_node_t *node, const char *topic, bool dds_name, bool readers,
                                     rmw_topic_endpoint_info_array_t *found) {
  rcutils_allocator_t allocator = rcutils_get_default_allocator();
  return (readers ? rcl_get_subscriptions_info_by_topic : rcl_get_publishers_info_by_topic)(node, &allocator, topic,
                                                                                            dds_name, found);
}

static inline rmw_ret_t bt_endpoints_free(rmw_topic_endpoint_info_array_t *found) {
  rcutils_allocator_t allocator = rcutils_get_default_allocator();
  return rmw_topic_endpoint_info_array_fini(found, &allocator);
}

// Copies an endpoint's RIHS01 hash, if it announces one.
static inline bool bt_type_hash(const rmw_topic_endpoint_info_t *endpoint, uint8_t value[32]) {
#if BT_SINCE_IRON
  memcpy(value, endpoint->topic_type_hash.value, 32);
  return endpoint->topic_type_hash.version == 1;
#else
  return false;
#endif
}

// Cyclone's own functions, and its description of an endpoint.
typedef struct {
  void *describe, *user_data, *release;
} bt_cyclone;

typedef struct {
  uint8_t guid[16], participant[16];
  uint64_t participant_handle;
  char *topic, *type;
  void *qos;
} bt_cyclone_endpoint;

// Asks Cyclone for the GUID of a matched writer, and returns its user data, or NULL, for the caller to free.
// Its RMW's subscription begins with the reader.
static inline char *bt_cyclone_writer(bt_cyclone calls, const rmw_subscription_t *subscription, uint64_t handle,
                                      uint8_t *guid) {
  if (!calls.describe || !calls.user_data || !calls.release) return NULL;
  bt_cyclone_endpoint *writer = ((void *(*)(int32_t, uint64_t))calls.describe)(*(const int32_t *)subscription->data, handle);
  if (!writer) return NULL;
  memcpy(guid, writer->guid, sizeof writer->guid);
  void *text = NULL; // Cyclone ends it with a NUL
  size_t size;
  ((bool (*)(const void *, void **, size_t *))calls.user_data)(writer->qos, &text, &size);
  ((void (*)(void *))calls.release)(writer);
  return text;
}
