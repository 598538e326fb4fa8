#pragma once

#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace simtlm::runtime {

// Owns what a system call returned, and throws if that call failed.
class Descriptor {
 public:
  Descriptor(int number, const char* call) : number_(number) {
    if (number < 0) throw std::system_error(errno, std::generic_category(), call);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  int get() const { return number_; }

 private:
  int number_;
};

}  // namespace simtlm::runtime
