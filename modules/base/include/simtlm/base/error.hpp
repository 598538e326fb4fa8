// The errors that reach users. Each message is one sentence that starts with its place.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace simtlm {

// Where something was written: a file position, or a command-line option with no line.
struct Place {
  std::string file;
  std::uint32_t line = 0;  // from 1; 0 when unknown
  std::uint32_t column = 0;

  // "file:line:column", as far as known.
  std::string text() const;
};

// A bad command line, platform, workload or PTX.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  InputError(const Place& place, const std::string& message);
};

// Valid input that asks for something which simtlm, or the platform, lacks.
class Unsupported : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace simtlm
