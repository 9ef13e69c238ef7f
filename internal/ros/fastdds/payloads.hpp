#pragma once

#include <atomic>
#include <cstring>

#include "release.hpp"

#ifdef BT_FASTDDS3
#include <fastdds/rtps/history/IPayloadPool.hpp>

// Fast DDS 3 takes a pool to count references: it sends a sample's bytes after it has told us that
// the sample may go, and has a received one shared. The RTPS layer's default pool only copies.
class SharedPayloads final : public rtps::IPayloadPool {
public:
  static const std::shared_ptr<rtps::IPayloadPool> &pool() {
    static auto one = new std::shared_ptr<rtps::IPayloadPool>(new SharedPayloads); // outlives every thread
    return *one;
  }

  bool get_payload(uint32_t size, rtps::SerializedPayload_t &out) override {
    void *block = calloc(1, sizeof(References) + size);
    if (!block) return false;
    out.data = reinterpret_cast<rtps::octet *>(new (block) References(1) + 1);
    out.max_size = size;
    out.payload_owner = this;
    return true;
  }

  bool get_payload(const rtps::SerializedPayload_t &from, rtps::SerializedPayload_t &out) override {
    if (from.payload_owner != this) return get_payload(from.length, out) && out.copy(&from);
    ++references(from);
    out.data = from.data;
    out.length = out.max_size = from.length;
    out.encapsulation = from.encapsulation;
    out.payload_owner = this;
    return true;
  }

  bool release_payload(rtps::SerializedPayload_t &payload) override {
    if (--references(payload) == 0) free(&references(payload));
    payload.data = nullptr;
    payload.length = payload.max_size = payload.pos = 0;
    payload.payload_owner = nullptr;
    return true;
  }

private:
  using References = std::atomic<uint64_t>;
  static References &references(const rtps::SerializedPayload_t &payload) {
    return reinterpret_cast<References *>(payload.data)[-1];
  }
};
#endif
