// The two ways in which D = A * B + C is computed. Both write every lane's registers, since lanes
// that have exited have no use for theirs.
#pragma once

#include "simtlm/isa/arithmetic.hpp"
#include "simtlm/isa/matrix.hpp"
#include "simtlm/isa/micro_op.hpp"

namespace simtlm::isa::matrix {

// The first register of each fragment.
struct Registers {
  Registers(const MatrixProduct& product, const MicroOp& op)
      : d(op.operands),
        a(d + product.d.registers),
        b(a + product.a.registers),
        c(b + product.b.registers),
        metadata(c + product.c.registers) {}

  const Operand *d, *a, *b, *c, *metadata;
};

// One fused multiply-add after another, for doubles and for quad pairs.
void multiply_chained(const MatrixProduct& product, const Frame& frame, const Registers& registers);

// Many products in each sum, for the rest.
void multiply_fused(const MatrixProduct& product, const Frame& frame, const Registers& registers,
                    HostVectors vectors);

}  // namespace simtlm::isa::matrix
