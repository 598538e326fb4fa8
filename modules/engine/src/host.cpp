#include "simtlm/engine/host.hpp"

#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <string>

#include "simtlm/base/bits.hpp"

namespace simtlm::engine {
namespace {

// "max", -1 and a missing file all mean that there is no quota.
unsigned limit_to_quota(unsigned cores, std::istream& quota_file, std::istream& period_file) {
  long quota = 0;
  long period = 0;
  if (!(quota_file >> quota) || !(period_file >> period) || quota <= 0 || period <= 0) return cores;
  return std::min<std::uint64_t>(cores, ceil_div(quota, period));
}

std::string own_cgroup() {
  std::ifstream list("/proc/self/cgroup");
  for (std::string line; std::getline(list, line);) {
    if (line.rfind("0::", 0) == 0) return line.substr(3);
  }
  return {};
}

}  // namespace

unsigned usable_cores() {
  cpu_set_t allowed;
  unsigned cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  // A quota on any ancestor binds too.
  for (std::string group = own_cgroup();; group.erase(group.rfind('/'))) {
    std::ifstream limit("/sys/fs/cgroup" + group + "/cpu.max");
    cores = limit_to_quota(cores, limit, limit);
    if (group.find('/') == std::string::npos) break;
  }
  std::ifstream quota("/sys/fs/cgroup/cpu/cpu.cfs_quota_us");
  std::ifstream period("/sys/fs/cgroup/cpu/cpu.cfs_period_us");
  return std::max(1U, limit_to_quota(cores, quota, period));
}

void become_simulator_thread() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  std::fesetenv(FE_DFL_ENV);
}

// All of it is advice, which another allocator or kernel may ignore.
void put_heap_on_huge_pages() {
  constexpr std::uintptr_t kHugePage = 2 << 20;
  constexpr int kStretch = 256 << 20;
  const auto heap_end = [] { return reinterpret_cast<std::uintptr_t>(sbrk(0)); };
  mallopt(M_TOP_PAD, kStretch);
  mallopt(M_TRIM_THRESHOLD, 2 * kStretch);
  mallopt(M_MMAP_THRESHOLD, kStretch / 8);
  static void* volatile const start = std::malloc(1);  // which grows the heap
  mallopt(M_TOP_PAD, kHugePage);  // also where a limit on the address space has refused the stretch
  const auto used = reinterpret_cast<std::uintptr_t>(start);
  const std::uintptr_t first = round_up(used, kHugePage);
  if (heap_end() <= first) return;
  madvise(reinterpret_cast<void*>(first), heap_end() - first, MADV_HUGEPAGE);
  // Later blocks stay out of the small pages at the start. Only now, or the first page would be
  // one.
  [[maybe_unused]] static void* volatile const filler = std::malloc(first - used);
}

}  // namespace simtlm::engine
