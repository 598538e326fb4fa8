// printf, assert, malloc and free.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "operations/addressing.hpp"
#include "operations/local_memory.hpp"

namespace simtlm::isa {
namespace {

constexpr int kWidestField = 1 << 16;

// One thread's view of a call. Reading memory that it may not fails the warp, and gives zeros.
class Caller {
 public:
  Caller(Warp& warp, unsigned lane) : warp_(warp), lane_(lane) {}

  // The result, if there is one, is number 0.
  std::byte* slot(unsigned index) const {
    return local_memory(warp_, lane_) + kCallArea + index * kCallAlign;
  }
  std::uint64_t pointer(unsigned index) const { return read_as<std::uint64_t>(slot(index)); }

  template <typename T>
  T read(std::uint64_t address) const {
    if (const std::byte* bytes = find_bytes(warp_, lane_, address, sizeof(T))) {
      return read_as<T>(bytes);
    }
    warp_.fail(Fault::Kind::illegal_address, lane_,
               fmt::format("passes address {:#x} to a system call, out of bounds", address));
    return T{};
  }

  std::string text(std::uint64_t address, std::size_t limit = std::string::npos) const {
    std::string characters;
    while (characters.size() < limit) {
      const char next = read<char>(address++);
      if (next == 0) break;
      characters += next;
    }
    return characters;
  }

 private:
  Warp& warp_;
  unsigned lane_;
};

class Formatter {
 public:
  Formatter(const Caller& caller, std::string format, std::uint64_t arguments)
      : caller_(caller), format_(std::move(format)), next_argument_(arguments) {}

  std::string run() {
    std::string out;
    while (at_ < format_.size()) out += format_[at_] == '%' ? conversion() : take(1);
    return out;
  }
  int arguments_used() const { return used_; }

 private:
  template <typename T>
  T argument() {
    ++used_;
    next_argument_ = round_up(next_argument_, sizeof(T)) + sizeof(T);
    return caller_.read<T>(next_argument_ - sizeof(T));
  }

  std::string take(std::size_t count) {
    std::string part = format_.substr(at_, count);
    at_ += part.size();
    return part;
  }
  std::string take_any(const char* characters) {
    return take(std::min(format_.find_first_not_of(characters, at_), format_.size()) - at_);
  }
  bool accept(char character) { return format_[at_] == character && !take(1).empty(); }

  int number() {
    const long value = accept('*') ? argument<std::int32_t>()
                                   : std::strtol(take_any("0123456789").c_str(), nullptr, 10);
    return std::clamp<long>(value, -kWidestField, kWidestField);
  }

  template <typename T>
  static std::string print(const std::string& specification, int width, int precision, T value) {
    std::string out(std::snprintf(nullptr, 0, specification.c_str(), width, precision, value), 0);
    std::snprintf(out.data(), out.size() + 1, specification.c_str(), width, precision, value);
    return out;
  }

  std::string conversion() {
    const std::size_t start = at_++;
    const std::string head = "%" + take_any("-+ #0") + "*.*";
    const int width = number();
    const int precision = accept('.') ? number() : -1;
    const std::string size = take_any("hlzjtL");
    const std::string type = take(1);
    const auto is_one_of = [&](const char* types) { return type.find_first_of(types) == 0; };
    if (is_one_of("diouxXc")) {
      if (type == "c" || size.empty() || size[0] == 'h') {
        const std::string narrowing = type == "c" ? "" : size == "hh" ? size : size.substr(0, 1);
        return print(head + narrowing + type, width, precision, argument<std::int32_t>());
      }
      return print(head + "ll" + type, width, precision, argument<long long>());
    }
    if (is_one_of("eEfFgGaA")) return print(head + type, width, precision, argument<double>());
    if (type == "p") return print(head + type, width, -1, argument<void*>());
    if (type == "s") {
      const auto address = argument<std::uint64_t>();
      const std::string text = address == 0 ? "(null)" : caller_.text(address, precision);
      return print(head + type, width, precision, text.c_str());
    }
    return type == "%" ? type : format_.substr(start, at_ - start);
  }

  const Caller& caller_;
  std::string format_;
  std::size_t at_ = 0;
  std::uint64_t next_argument_;
  int used_ = 0;
};

void serve_printf(Warp& warp, unsigned lane, Services& services) {
  const Caller caller(warp, lane);
  if (caller.pointer(1) == 0) return write_as<std::int32_t>(caller.slot(0), -1);
  Formatter formatter(caller, caller.text(caller.pointer(1)), caller.pointer(2));
  const std::string text = formatter.run();
  if (warp.state() != Warp::State::faulted) services.print(text);
  write_as<std::int32_t>(caller.slot(0), formatter.arguments_used());
}

void serve_assert(Warp& warp, unsigned lane, Services& /*services*/) {
  const Caller caller(warp, lane);
  const std::string condition = caller.text(caller.pointer(0));
  const std::string file = caller.text(caller.pointer(1));
  const std::string function = caller.text(caller.pointer(3));
  warp.fail(Fault::Kind::assertion, lane,
            fmt::format("stops at {}:{}: {}: Assertion `{}` failed", file,
                        read_as<std::uint32_t>(caller.slot(2)), function, condition));
}

void serve_malloc(Warp& warp, unsigned lane, Services& services) {
  const Caller caller(warp, lane);
  write_as(caller.slot(0), services.heap_allocate(caller.pointer(1)));
}

void serve_free(Warp& warp, unsigned lane, Services& services) {
  const std::uint64_t address = Caller(warp, lane).pointer(0);
  if (address == 0 || services.heap_free(address)) return;
  warp.fail(Fault::Kind::illegal_address, lane,
            fmt::format("frees address {:#x}, which malloc did not return", address));
}

}  // namespace

const std::vector<SystemCall>& system_calls() {
  static const std::vector<SystemCall> table = {{"vprintf", 1, 2, serve_printf},
                                                {"__assertfail", 0, 5, serve_assert},
                                                {"malloc", 1, 1, serve_malloc},
                                                {"free", 0, 1, serve_free}};
  return table;
}

Effects system_call(Warp& warp, const MicroOp& /*op*/, Step& /*step*/, LaneMask lanes) {
  if (lanes == 0) {
    warp.paths().advance();
  } else {
    warp.set_state(Warp::State::system_call);
  }
  return 0;
}

void Warp::serve(Services& services) {
  for (unsigned lane : SetBits(paths_.active() & guard_of(next()))) {
    system_calls()[next().mode].serve(*this, lane, services);
    if (state_ == State::faulted) return;
  }
  state_ = State::running;
  paths_.advance();
}

}  // namespace simtlm::isa
