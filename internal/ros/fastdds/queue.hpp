#pragma once

#include <mutex>

#include "shim.h"

// Carries events from Fast DDS's threads, which hold its locks, to Go.
struct bt_queue {
  void push(bt_event event, const void *payload = nullptr, uint32_t size = 0);
  void push(bt_event *);
  // Makes an event for a list, and frees those that Go has done with.
  bt_event *make(bt_event event, const void *payload, uint32_t size);

  int wake;
  bt_lists lists{};
};

// The samples of one reader, on their way to Go.
class Mailbox {
public:
  explicit Mailbox(bt_queue &queue) : queue_(queue) {}
  ~Mailbox();

  void put(bt_event event, const void *payload, uint32_t size);
  // Keeps the newest depth samples in held from now on, or with 0 queues them again.
  void hold(uint32_t depth);

  bt_event *held = nullptr; // points to itself while put has the list

private:
  bt_queue &queue_;
  std::mutex mutex_;
  uint32_t depth_ = 0, lost_ = 0;
  size_t backlog_ = 0; // bytes queued since Go's drain of this number
  uint64_t drain_ = 0;
};
