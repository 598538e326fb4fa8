// Matches an instruction's operands against a form's.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "arithmetic/form.hpp"
#include "simtlm/isa/arithmetic.hpp"

namespace simtlm::isa::arithmetic {

struct Mismatch {
  std::size_t progress = 0;  // of several forms' complaints, the one that got furthest is reported
  std::string complaint;
};

class Shape {
 public:
  explicit Shape(const Form& form);

  // Fills in the results and sources, and the bits of the mode that say which are inverted.
  std::optional<Mismatch> bind(const Site& site, Mode mode, Arithmetic& bound) const;

 private:
  // A scalar: a whole operand, or an element of a vector or pair.
  struct Scalar {
    std::string_view type;
    Storage storage = Storage::none;
    bool may_be_wider = false;
    bool may_select = false;
    bool may_negate = false;
    bool literal = false;
  };
  struct Group {
    ptx::Operand::Kind kind = ptx::Operand::Kind::symbol;  // or vector, or pair
    std::vector<Scalar> scalars;
    bool is_result = false;
    bool is_carry = false;
  };

  static std::string check_structure(const Group& group, const ptx::Operand& operand);
  static std::string check_kind(const Scalar& scalar, bool is_result, const ptx::Operand& operand,
                                ptx::Type type);
  static std::string bind_scalar(const Site& site, Mode mode, const Scalar& scalar, bool is_result,
                                 const ptx::Operand& operand, Arithmetic& bound);

  std::vector<Group> groups_;
  std::size_t operand_count_ = 0;
};

}  // namespace simtlm::isa::arithmetic
