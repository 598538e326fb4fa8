// Runs small kernels through a functional grid.
#pragma once

#include <functional>
#include <list>
#include <string>
#include <vector>

#include "simtlm/isa/functional_grid.hpp"
#include "simtlm/lower/module.hpp"

namespace simtlm::lower::test {

using Word = std::uint32_t;
using State = isa::FunctionalGrid::State;

// A module whose kernel `k` runs `body` and then stores %v at out[%t]. Before the body, %t is the
// thread's number in the block, %out and %in are the buffers, %mine is &out[%t], and %v is 0. The
// body starts on line 3, and has %a to %d, %r0 to %r31, %w0 to %w7, %f0 to %f15, %h0 to %h1,
// and %p, %q and %s.
std::string kernel(const std::string& body, const std::string& declarations = "",
                   unsigned target = 80);

Options options(isa::Divergence divergence = isa::Divergence::independent, bool optimise = true);

// Both divergence models, plain and optimised, and each vector width that the host has.
std::vector<Options> all_options();

class Machine : public isa::Services {
 public:
  static constexpr std::size_t kWords = 1024;  // in each buffer

  explicit Machine(const std::string& text, const Options& options = test::options());

  // Gives up, still running, after `budget` micro-ops.
  State run(unsigned threads, unsigned blocks = 1, std::uint64_t budget = 1 << 22);

  Word* out() { return reinterpret_cast<Word*>(memory_.find(out_)->host); }
  // At first, in[n] = 100 + n.
  Word* in() { return reinterpret_cast<Word*>(memory_.find(in_)->host); }
  std::vector<Word> results(std::size_t count) { return {out(), out() + count}; }

  const isa::Program& program() const { return *program_; }
  const isa::Launch& launch(unsigned threads, unsigned blocks = 1);
  const isa::FunctionalGrid& grid() const { return *grid_; }
  const std::string& printed() const { return printed_; }

 private:
  void print(std::string_view text) override { printed_ += text; }
  std::uint64_t heap_allocate(std::uint64_t bytes) override { return allocate(bytes).address; }
  bool heap_free(std::uint64_t address) override { return memory_.find(address) != nullptr; }
  Module::Storage allocate(std::uint64_t bytes);

  std::list<isa::AlignedBytes> buffers_;
  isa::AddressSpace memory_;
  std::uint64_t out_;
  std::uint64_t in_;
  std::shared_ptr<const isa::Program> program_;
  std::unique_ptr<isa::Launch> launch_;
  std::unique_ptr<isa::FunctionalGrid> grid_;
  std::string printed_;
};

// Checks each thread's %v, with all_options().
void expect_results(const std::string& text, unsigned threads,
                    const std::function<Word(Word)>& expected);

}  // namespace simtlm::lower::test
