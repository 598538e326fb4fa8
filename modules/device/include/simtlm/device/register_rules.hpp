// Register counts that the user sets by hand.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "simtlm/gpu/kernel_choice.hpp"

namespace simtlm::device {

class RegisterRules {
 public:
  // Each is "REGEX=COUNT", with a count from 1 to `most`. Throws InputError.
  RegisterRules(const std::vector<std::string>& rules, unsigned most);

  // Of the last rule that matches somewhere in the demangled name.
  std::optional<unsigned> count_for(const std::string& kernel);
  // The rules that have matched no name so far.
  std::vector<std::string> unused() const;

 private:
  struct Rule {
    std::string text;
    gpu::KernelChoice matches;
    unsigned count = 0;
    bool used = false;
  };

  std::vector<Rule> rules_;
};

}  // namespace simtlm::device
