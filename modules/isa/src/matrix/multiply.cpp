#include "matrix/products.hpp"
#include "operations/meetings.hpp"
#include "simtlm/isa/operations.hpp"
#include "simtlm/isa/thread_block.hpp"

namespace simtlm::isa {

Effects multiply_matrices(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes) {
  if (lanes != warp.paths().live()) return await_whole_warp(warp, step, lanes);
  const Program& program = warp.block().launch().program();
  const MatrixProduct& product = program.products[op.mode];
  const matrix::Registers registers(product, op);
  if (product.in_quad_pairs || product.a.element == Element::f64) {
    matrix::multiply_chained(product, warp.frame(), registers);
  } else {
    matrix::multiply_fused(product, warp.frame(), registers, program.vectors);
  }
  warp.paths().advance();
  return 0;
}

}  // namespace simtlm::isa
