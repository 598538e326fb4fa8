#pragma once

#include "translate/translator.hpp"

namespace simtlm::lower {

// A fragment's registers, as results or as sources.
std::vector<Value> fragment_values(Translator& t, const ptx::Operand& operand,
                                   const isa::Fragment& fragment, bool results);

// wmma.load and wmma.store, as each lane's own accesses. With `lines_are_contiguous`, the stride
// lies between the fragment's lines.
void transfer_fragment(Translator& t, const isa::Fragment& fragment, isa::AccessKind kind,
                       bool lines_are_contiguous);

}  // namespace simtlm::lower
