//go:build cgo

#include "queue.hpp"

#include <sys/eventfd.h>

#include <cstdlib>
#include <cstring>
#include <ctime>
#include <new>

// In keep.go.
extern "C" uintptr_t btKeep(void *payload, uint32_t size);

namespace {
// A reader's samples are dropped while Go is this far behind with them. No other reader's are.
constexpr size_t max_backlog = 16 << 20;
// A larger sample goes straight into Go's memory, which saves the dispatcher the time for a copy.
constexpr uint32_t max_inline = 32 << 10;

bt_event *take(bt_event *&list) { return __atomic_exchange_n(&list, nullptr, __ATOMIC_ACQ_REL); }

void free_all(bt_event *list) {
  while (list) {
    bt_event *next = list->next;
    free(list);
    list = next;
  }
}

int64_t monotonic() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * int64_t{1000000000} + now.tv_nsec;
}
} // namespace

bt_event *bt_queue::make(bt_event event, const void *payload, uint32_t size) {
  free_all(take(lists.spent));
  auto made = static_cast<bt_event *>(::malloc(sizeof event + size));
  if (!made) throw std::bad_alloc();
  event.size = size;
  *made = event;
  if (size > 0) memcpy(made + 1, payload, size);
  return made;
}

void bt_queue::push(bt_event event, const void *payload, uint32_t size) { push(make(event, payload, size)); }

void bt_queue::push(bt_event *event) {
  bt_event *before = __atomic_load_n(&lists.waiting, __ATOMIC_RELAXED);
  do {
    event->next = before;
  } while (!__atomic_compare_exchange_n(&lists.waiting, &before, event, true, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED));
  if (!before) eventfd_write(wake, 1);
}

Mailbox::~Mailbox() { free_all(held); }

void Mailbox::put(bt_event event, const void *payload, uint32_t size) {
  std::lock_guard<std::mutex> lock(mutex_);
  if (depth_ > 0) {
    event.arrived = monotonic();
    bt_event *newest = queue_.make(event, payload, size), *last = newest;
    newest->next = __atomic_exchange_n(&held, reinterpret_cast<bt_event *>(&held), __ATOMIC_ACQ_REL);
    size_t bytes = size;
    for (uint32_t n = 1; n < depth_ && last->next && (bytes += last->next->size) <= max_backlog; n++) last = last->next;
    free_all(take(last->next));
    __atomic_store_n(&held, newest, __ATOMIC_RELEASE);
    return;
  }
  uint64_t drain = __atomic_load_n(&queue_.lists.drains, __ATOMIC_RELAXED);
  if (drain != drain_) drain_ = drain, backlog_ = 0;
  if (backlog_ > max_backlog) {
    lost_++;
    return;
  }
  backlog_ += sizeof event + size;
  event.lost = lost_, lost_ = 0;
  if (size > max_inline) event.kept = btKeep(const_cast<void *>(payload), size), size = 0;
  queue_.push(event, payload, size);
}

void Mailbox::hold(uint32_t depth) {
  std::lock_guard<std::mutex> lock(mutex_);
  if ((depth_ = depth) > 0) return;
  bt_event *oldest = nullptr;
  for (bt_event *e = take(held), *next; e; e = next) next = e->next, e->next = oldest, oldest = e;
  for (bt_event *e = oldest, *next; e; e = next) next = e->next, queue_.push(e);
}

bt_queue *bt_queue_new(int wake, bt_lists **lists) {
  auto queue = new bt_queue;
  queue->wake = wake;
  *lists = &queue->lists;
  return queue;
}

void bt_queue_free(bt_queue *queue) {
  free_all(queue->lists.waiting);
  free_all(queue->lists.spent);
  delete queue;
}
