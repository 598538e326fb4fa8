// A kernel from a few lines of PTX, with one buffer of its own.
#pragma once

#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "simtlm/isa/launch.hpp"
#include "simtlm/lower/module.hpp"
#include "simtlm/ptx/parser.hpp"

namespace simtlm::testing {

// The body starts with %base holding the buffer's address, %t the thread's index and %mine the
// address of word %t. It has registers %r, %d (64 bits), %f and %p, and 8 KiB of shared `tile`.
class Kernel {
 public:
  static constexpr std::uint64_t kAddress = 0x7000'0000'0000;

  Kernel(const std::string& body, unsigned blocks, unsigned threads, std::size_t words = 4096)
      : lines_(words / 32) {
    memory_.map({kAddress, words * 4, reinterpret_cast<std::byte*>(lines_.data()), 0});
    const lower::Module module(ptx::parse(R"(.version 7.0
        .target sm_70
        .address_size 64
        .visible .entry probe(.param .u64 buffer) {
          .reg .b32 %t, %r<16>; .reg .b64 %base, %mine, %d<8>; .reg .f32 %f<8>; .reg .pred %p<4>;
          .shared .align 16 .b8 tile[8192];
          ld.param.u64 %base, [buffer];
          mov.u32 %t, %tid.x;
          mad.wide.u32 %mine, %t, 4, %base;
        )" + body + "\nret; }",
                                          "probe.ptx"),
                               {});
    isa::LaunchConfig config;
    config.grid.x = blocks;
    config.block.x = threads;
    config.parameters.resize(sizeof kAddress);
    std::memcpy(config.parameters.data(), &kAddress, sizeof kAddress);
    program_ = module.lower("probe", {});
    launch = std::make_shared<isa::Launch>(program_, config, memory_);
  }

  void make_cooperative() {
    isa::LaunchConfig config = launch->config();
    config.grid_workspace = kAddress;
    launch = std::make_shared<isa::Launch>(program_, config, memory_);
  }

  void move_to_host() {
    isa::Allocation buffer = *memory_.find(kAddress);
    buffer.in_host_memory = true;
    memory_.unmap(kAddress);
    memory_.map(buffer);
  }

  std::uint32_t& word(std::size_t index) { return lines_[index / 32].words[index % 32]; }
  std::vector<std::uint32_t> words(std::size_t count) {
    std::vector<std::uint32_t> first(count);
    for (std::size_t i = 0; i < count; ++i) first[i] = word(i);
    return first;
  }

  isa::TextureTable& textures() { return memory_.textures(); }

  std::shared_ptr<const isa::Launch> launch;

 private:
  struct alignas(128) Line {
    std::uint32_t words[32] = {};
  };

  std::vector<Line> lines_;
  isa::AddressSpace memory_;
  std::shared_ptr<const isa::Program> program_;
};

inline std::string repeat(unsigned times, const std::string& text) {
  std::string all;
  while (times-- != 0) all += text;
  return all;
}

}  // namespace simtlm::testing
