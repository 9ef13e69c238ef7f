// What cgo cannot do itself: call through a function pointer, be called without waking Go, and pass Go bytes
// inside a struct.
#pragma once

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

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

static inline void bt_ring(const void *fd, size_t messages) { eventfd_write((intptr_t)fd, 1); }

// Has the RMW's own thread write to an eventfd when a message has come.
static inline rmw_ret_t bt_listen(rmw_subscription_t *subscription, int fd) {
  return rmw_subscription_set_on_new_message_callback(subscription, bt_ring, (const void *)(intptr_t)fd);
}

// Asks Cyclone for the GUID of a matched writer. Its RMW's subscription begins with the reader,
// and the description of an endpoint with the GUID.
static inline bool bt_cyclone_writer(void *describe, void *release, const rmw_subscription_t *subscription,
                                     uint64_t handle, uint8_t *guid) {
  void *endpoint = ((void *(*)(int32_t, uint64_t))describe)(*(const int32_t *)subscription->data, handle);
  if (!endpoint) return false;
  memcpy(guid, endpoint, 16);
  ((void (*)(void *))release)(endpoint);
  return true;
}
