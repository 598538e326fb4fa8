#include "lower/harness.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <numeric>

#include "simtlm/ptx/parser.hpp"

namespace simtlm::lower::test {

std::string kernel(const std::string& body, const std::string& declarations, unsigned target) {
  return ".version 8.0 .target sm_" + std::to_string(target) + " .address_size 64 " + declarations +
         "\n.entry k(.param .u64 out_, .param .u64 in_) {"
         " .reg .b32 %t, %v, %a, %b, %c, %d, %r<32>; .reg .b64 %out, %in, %mine, %w<8>;"
         " .reg .f32 %f<16>; .reg .b16 %h<2>; .reg .pred %p, %q, %s;"
         " ld.param.u64 %out, [out_]; ld.param.u64 %in, [in_]; mov.u32 %t, %tid.x;"
         " mad.wide.u32 %mine, %t, 4, %out; mov.u32 %v, 0;\n" +
         body + "\nst.global.u32 [%mine], %v; ret; }\n";
}

Options options(isa::Divergence divergence, bool optimise) {
  Options result;
  result.divergence = divergence;
  result.optimise = optimise;
  return result;
}

std::vector<Options> all_options() {
  std::vector<Options> all;
  for (const auto divergence : {isa::Divergence::independent, isa::Divergence::stack}) {
    for (const bool optimise : {false, true}) all.push_back(options(divergence, optimise));
  }
  for (const auto vectors : {isa::HostVectors::baseline, isa::HostVectors::avx2}) {
    if (vectors < isa::best_host_vectors()) all.emplace_back().vectors = vectors;
  }
  return all;
}

Machine::Machine(const std::string& text, const Options& options)
    : out_(allocate(kWords * sizeof(Word)).address), in_(allocate(kWords * sizeof(Word)).address) {
  std::iota(in(), in() + kWords, 100);
  const Module module(ptx::parse(text, "k.ptx"),
                      [&](std::uint64_t bytes, bool /*managed*/) { return allocate(bytes); });
  program_ = module.lower(module.kernels().front(), options);
}

// The first is at 0x100000000, and the others follow a megabyte apart.
Module::Storage Machine::allocate(std::uint64_t bytes) {
  const std::uint64_t address = 0x1'0000'0000 + (buffers_.size() << 20);
  isa::AlignedBytes& buffer = buffers_.emplace_back();
  buffer.grow_to(bytes + 128);
  memory_.map({address, bytes, buffer.data(), address});
  return {address, buffer.data()};
}

const isa::Launch& Machine::launch(unsigned threads, unsigned blocks) {
  isa::LaunchConfig config;
  config.block.x = threads;
  config.grid.x = blocks;
  config.dynamic_shared_bytes = 64;
  const std::array parameters = {out_, in_};
  config.parameters.resize(sizeof parameters);
  std::memcpy(config.parameters.data(), parameters.data(), sizeof parameters);
  launch_ = std::make_unique<isa::Launch>(program_, config, memory_);
  return *launch_;
}

State Machine::run(unsigned threads, unsigned blocks, std::uint64_t budget) {
  constexpr unsigned kResidentBlocks = 4;
  grid_ = std::make_unique<isa::FunctionalGrid>(launch(threads, blocks), kResidentBlocks, *this);
  return grid_->run(budget);
}

void expect_results(const std::string& text, unsigned threads,
                    const std::function<Word(Word)>& expected) {
  std::vector<Word> wanted(threads);
  for (Word t = 0; t < threads; ++t) wanted[t] = expected(t);
  for (const Options& options : all_options()) {
    Machine machine(text, options);
    ASSERT_EQ(machine.run(threads), State::finished)
        << machine.grid().fault().message << machine.grid().describe() << "\n"
        << text;
    ASSERT_EQ(machine.results(threads), wanted)
        << "optimised: " << options.optimise << ", divergence: " << int(options.divergence) << "\n"
        << text;
  }
}

}  // namespace simtlm::lower::test
