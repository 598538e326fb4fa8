// The table that a run leaves on stderr.
#pragma once

#include <map>
#include <string>

#include "figures.hpp"

namespace simtlm::cli {

class Summary {
 public:
  Summary(const gpu::Hardware& hardware, bool timed) : hardware_(hardware), timed_(timed) {}

  void add(const gpu::KernelResult& result);
  std::uint64_t launches() const { return total_.launches; }
  std::string text(double wall_seconds) const;

 private:
  const gpu::Hardware& hardware_;
  bool timed_;
  std::map<std::string, Figures> kernels_;
  Figures total_;
};

}  // namespace simtlm::cli
