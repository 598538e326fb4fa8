// The table that a run leaves on stderr.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "commands.hpp"
#include "figures.hpp"

namespace simtlm::cli {

class Summary {
 public:
  Summary(const gpu::Hardware& hardware, const RunRequest& request)
      : hardware_(hardware), request_(request) {}

  void add(const gpu::KernelResult& result);
  std::uint64_t launches() const { return total_.all.launches; }
  std::string text(double wall_seconds) const;

 private:
  // A kernel's name, or the total's, and its figures.
  using Entry = std::pair<std::string, const Figures*>;

  std::vector<Entry> entries(bool timed) const;
  std::string table(bool timed) const;
  std::string energy_table() const;
  std::string notes() const;

  const gpu::Hardware& hardware_;
  const RunRequest& request_;
  std::map<std::string, Tally> kernels_;
  Tally total_;
};

}  // namespace simtlm::cli
