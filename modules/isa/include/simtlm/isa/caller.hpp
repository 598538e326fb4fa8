#pragma once

#include <cstring>
#include <string>

#include "simtlm/isa/warp.hpp"

namespace simtlm::isa {

// One thread's view of a system call. Touching memory that it may not fails the warp; such a read
// gives zeros.
class Caller {
 public:
  Caller(Warp& warp, unsigned lane) : warp_(warp), lane_(lane) {}

  const Launch& launch() const;
  Dim3 block() const;
  std::uint32_t thread() const { return warp_.index() * kWarpSize + lane_; }  // within the block
  bool faulted() const { return warp_.state() == Warp::State::faulted; }

  // The result, if there is one, is number 0.
  std::byte* slot(unsigned index) const;
  template <typename T>
  T value(unsigned index) const {
    T result;
    std::memcpy(&result, slot(index), sizeof result);
    return result;
  }
  std::uint64_t pointer(unsigned index) const { return value<std::uint64_t>(index); }
  template <typename T>
  void set_result(T result) const {
    std::memcpy(slot(0), &result, sizeof result);
  }

  template <typename T>
  T read(std::uint64_t address) const {
    T result{};
    if (const std::byte* bytes = reach(address, sizeof result, false)) {
      std::memcpy(&result, bytes, sizeof result);
    }
    return result;
  }
  template <typename T>
  void write(std::uint64_t address, const T& item) const {
    if (std::byte* bytes = reach(address, sizeof item, true))
      std::memcpy(bytes, &item, sizeof item);
  }
  std::string text(std::uint64_t address, std::size_t limit = std::string::npos) const;

  // `what` completes a sentence about the thread.
  void fail(Fault::Kind kind, const std::string& what) const { warp_.fail(kind, lane_, what); }

 private:
  std::byte* reach(std::uint64_t address, unsigned bytes, bool to_write) const;

  Warp& warp_;
  unsigned lane_;
};

}  // namespace simtlm::isa
