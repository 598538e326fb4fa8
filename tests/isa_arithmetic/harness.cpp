#include "isa_arithmetic/harness.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "simtlm/ptx/parser.hpp"

namespace simtlm::isa::test {
namespace {

using Random = std::mt19937_64;
using Warp = Lanes<Values>;

U64 low_mask(unsigned width) { return width == 64 ? ~U64{0} : (U64{1} << width) - 1; }

// Random bits, runs of ones at either end, single bits, or none.
U64 pattern(Random& random, unsigned width) {
  const U64 run = low_mask(random() % (width + 1));
  const U64 choices[] = {random(), random() & ~run, random() & run, run, ~run, run + 1, 0, ~U64{0}};
  return choices[random() % 8] & low_mask(width);
}

U64 draw_integer(Random& random, unsigned width) {
  const U64 sign = U64{1} << (width - 1);
  const U64 choices[] = {random(),      pattern(random, width), pattern(random, width),
                         random() % 70, random() % 5 - 2,       sign + random() % 3 - 1};
  return choices[random() % 6];
}

U64 draw_float(Random& random, unsigned exponent_bits, unsigned fraction_bits) {
  const U64 top = low_mask(exponent_bits), bias = top / 2;
  const U64 exponents[] = {random(),
                           random() % 2,
                           top - random() % 2,
                           bias + random() % 5 - 2,
                           bias + random() % 5 - 2,
                           bias + random() % 66,
                           bias - random() % 30,
                           bias - 120 - random() % 35};
  const U64 magnitude =
      (exponents[random() % 8] & top) << fraction_bits | pattern(random, fraction_bits);
  return magnitude | (random() % 2) << (exponent_bits + fraction_bits);
}

U64 draw(Random& random, ptx::Type type, unsigned width) {
  using ptx::Type;
  if (type == Type::f32) return draw_float(random, 8, 23);
  if (type == Type::f64) return draw_float(random, 11, 52);
  if (type < Type::f16 || type > Type::bf16x2) return draw_integer(random, width);
  const unsigned exponent_bits = type <= Type::f16x2 ? 5 : 8;
  const U64 low = draw_float(random, exponent_bits, 15 - exponent_bits);
  return draw_float(random, exponent_bits, 15 - exponent_bits) << 16 | low;
}

// Each operand has a 256-byte slot.
struct RegisterFile {
  static constexpr unsigned kSlotBytes = 256;
  alignas(64) std::array<std::byte, 10 * kSlotBytes> bytes{};

  U64 get(unsigned slot, unsigned width, unsigned lane) const {
    U64 value = 0;
    const unsigned size = width == 64 ? 8 : 4;
    std::memcpy(&value, &bytes[slot * kSlotBytes + (width == 1 ? 0 : lane * size)], size);
    return (width == 1 ? value >> lane : value) & low_mask(width);
  }
  void set(unsigned slot, unsigned width, unsigned lane, U64 value) {
    const unsigned size = width == 64 ? 8 : 4;
    if (width == 1) {
      value = (get(slot, 32, 0) & ~(U64{1} << lane)) | value << lane;
    } else if (width < 32) {
      value |= U64{0x9E3779B9} * (lane + slot + 1) << width;  // the upper bits are undefined
    }
    std::memcpy(&bytes[slot * kSlotBytes + (width == 1 ? 0 : lane * size)], &value, size);
  }
};

class Subject {
 public:
  explicit Subject(const std::string& text) : text_(text), module_(parse_instruction(text)) {
    for (int host = 0; host <= int(best_host_vectors()); ++host) {
      const auto decoded = decode_arithmetic(function().body[0], function(), HostVectors(host));
      if (!decoded) throw std::invalid_argument("not in the table: " + text);
      by_host_.push_back(*decoded);
    }
  }

  Warp draw_sources(Random& random) const {
    Warp warp{};
    const auto& uses = by_host_[0].sources;
    for (Values& lane : warp) {
      for (std::size_t i = 0; i < uses.size(); ++i) {
        const unsigned width = width_of(uses[i]);
        lane[i] = draw(random, uses[i].type, width);
        // Equal and nearly opposite sources make ties and cancellations.
        if (i > 0 && random() % 6 == 0)
          lane[i] = lane[i - 1] ^ random() % 2 ^ (random() % 2) << (width - 1);
        if (uses[i].operand != nullptr && uses[i].operand->kind != ptx::Operand::Kind::symbol) {
          lane[i] = uses[i].operand->bits;
        }
        lane[i] &= low_mask(width);
      }
    }
    return warp;
  }

  // Runs in every way, and gives the results on which all agree.
  Warp run(const Warp& sources, LaneMask partial) const {
    const Warp results = run_once(by_host_[0], sources, kAllLanes, false, nullptr);
    for (const Arithmetic& decoded : by_host_) {
      if (&decoded != by_host_.data()) run_once(decoded, sources, kAllLanes, false, &results);
      run_once(decoded, sources, partial, true, &results);
    }
    return results;
  }

  Values truncate(Values results) const {
    const auto& uses = by_host_[0].results;
    for (std::size_t i = 0; i < results.size(); ++i)
      results[i] &= i < uses.size() ? low_mask(width_of(uses[i])) : 0;
    return results;
  }

  std::string describe(const Values& sources, const Values& results) const {
    std::ostringstream out;
    out << text_ << std::hex << ": sources";
    for (std::size_t i = 0; i < by_host_[0].sources.size(); ++i) out << ' ' << sources[i];
    out << ", results";
    for (std::size_t i = 0; i < by_host_[0].results.size(); ++i) out << ' ' << results[i];
    return out.str();
  }

 private:
  const ptx::Function& function() const { return module_.functions[0]; }

  unsigned width_of(const Arithmetic::Use& use) const {
    if (use.type == ptx::Type::pred) return 1;
    const bool is_register = use.operand->kind == ptx::Operand::Kind::symbol &&
                             use.operand->symbol.kind == ptx::Symbol::Kind::reg;
    return 8 * ptx::bytes_of(is_register ? function().registers[use.operand->symbol.index].type
                                         : use.type);
  }

  Warp run_once(const Arithmetic& decoded, const Warp& sources, LaneMask lanes, bool in_place,
                const Warp* agreed) const {
    const unsigned result_count = decoded.results.size(), source_count = decoded.sources.size();
    const unsigned first_source = in_place ? 0 : result_count;
    RegisterFile file;
    std::vector<Operand> operands;
    for (unsigned i = 0; i < result_count + source_count; ++i) {
      const unsigned slot = i < result_count ? i : i - result_count + first_source;
      operands.push_back({Operand::registers, slot * RegisterFile::kSlotBytes});
    }
    for (unsigned i = 0; i < source_count; ++i) {
      const unsigned width = width_of(decoded.sources[i]);
      for (unsigned lane = 0; lane < kWarpSize; ++lane)
        file.set(first_source + i, width, lane, sources[lane][i]);
    }
    const RegisterFile before = file;
    MicroOp op;
    op.operands = operands.data();
    op.mode = decoded.mode;
    decoded.compute(op, Frame(file.bytes.data(), nullptr), lanes);

    Warp results{};
    for (unsigned i = 0; i < result_count; ++i) {
      const unsigned width = width_of(decoded.results[i]);
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        results[lane][i] = file.get(i, width, lane);
        if (agreed == nullptr) continue;
        const U64 wanted =
            (lanes >> lane) % 2 != 0 ? (*agreed)[lane][i] : before.get(i, width, lane);
        if (results[lane][i] == wanted) continue;
        ADD_FAILURE() << describe(sources[lane], results[lane]) << " with instruction set "
                      << &decoded - by_host_.data() << " in lane " << lane << " of mask "
                      << std::hex << lanes << ", not " << wanted;
        return results;
      }
    }
    return results;
  }

  std::string text_;
  ptx::Module module_;
  std::vector<Arithmetic> by_host_;
};

// `complain` gives nothing for a lane that is right.
void check_lanes(const Subject& subject, unsigned warps,
                 const std::function<std::string(const Values&, const Values&)>& complain) {
  Random random(warps);
  for (unsigned warp = 0; warp < warps; ++warp) {
    const Warp sources = subject.draw_sources(random);
    const Warp results = subject.run(sources, LaneMask(pattern(random, kWarpSize)));
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const std::string complaint = complain(sources[lane], results[lane]);
      if (!complaint.empty())
        FAIL() << subject.describe(sources[lane], results[lane]) << "\n" << complaint;
    }
  }
}

}  // namespace

ptx::Module parse_instruction(const std::string& text) {
  std::string declarations, instruction;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '@') {
      instruction += text[i];
      continue;
    }
    const std::string size =
        text.substr(i + 1, text.find_first_not_of("p0123456789", i + 1) - i - 1);
    const std::string name = "%v" + std::to_string(i);
    declarations += cat(" .reg ", size == "p" ? ".pred" : ".b" + size, " ", name, ";");
    instruction += name;
    i += size.size();
  }
  return ptx::parse(cat(".version 9.0 .target sm_89 .address_size 64 .entry k() {", declarations,
                        "\n", instruction, ";\n}"),
                    "t.ptx");
}

std::string reg(const std::string& type) {
  if (type == "pred") return "@p";
  return "@" + std::to_string(8 * ptx::bytes_of(ptx::type_named(type).value_or(ptx::Type::b16)));
}

std::string with_operands(const std::string& spelling, const std::vector<std::string>& types) {
  std::string text = spelling;
  for (const std::string& type : types) text += (&type == types.data() ? " " : ", ") + reg(type);
  return text;
}

Values evaluate(const std::string& text, const Values& sources) {
  Warp warp;
  warp.fill(sources);
  return Subject(text).run(warp, 0x8000F0F1)[0];
}

void check(const std::string& text, const std::function<bool(const Values&, const Values&)>& accept,
           unsigned warps) {
  check_lanes(Subject(text), warps, [&](const Values& sources, const Values& results) {
    return accept(sources, results) ? "" : "which the reference refuses";
  });
}

void expect_all(const std::string& text, const std::function<Values(const Values&)>& reference,
                unsigned warps) {
  const Subject subject(text);
  check_lanes(subject, warps, [&](const Values& sources, const Values& results) {
    const Values wanted = subject.truncate(reference(sources));
    return results == wanted ? "" : "expected " + subject.describe(sources, wanted);
  });
}

void expect(const std::string& text, const std::function<U64(U64, U64, U64)>& reference,
            unsigned warps) {
  expect_all(
      text, [&](const Values& s) { return Values{reference(s[0], s[1], s[2])}; }, warps);
}

Wide Integer::value(U64 bits) const {
  const Wide span = Wide{1} << width, plain = bits % span;
  return name[0] == 's' && plain >= span / 2 ? plain - span : plain;
}

Wide Integer::clamp(Wide value) const {
  const Wide span = Wide{1} << width, lowest = name[0] == 's' ? -span / 2 : 0;
  return std::clamp(value, lowest, lowest + span - 1);
}

}  // namespace simtlm::isa::test
