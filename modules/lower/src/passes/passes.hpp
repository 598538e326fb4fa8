// The passes, in the order in which they run. None changes a block's PTX count.
#pragma once

#include "builder.hpp"
#include "ir.hpp"

namespace simtlm::lower {

// Finds successors and predecessors, and empties the blocks that nothing reaches.
void link_blocks(Function& function);

// Forwards copies and constants to their uses, and folds offsets into addresses.
void fold_operands(Function& function, Builder& builder);

// Also sends unread results to sinks, and turns atomics with no reader into reductions.
void remove_dead_code(Function& function);

// Joins a multiplication or shift to the addition that follows it, and a comparison to the logic.
void fuse_arithmetic(Function& function, Builder& builder);

// Makes negations and absolute values part of the operands that read them.
void fold_signs(Function& function);

// Turns neighbouring loads from shared memory into vector loads, where alignment is certain.
void merge_shared_loads(Function& function, const Builder& builder);

// Gives both sides of a move one register, where their values never differ while both are live.
void coalesce_moves(Function& function);

// Adds the micro-ops that only take time, for instructions that hardware needs several for.
void expand_costs(Function& function);

// Reorders each block, so that loads start early and independent chains interleave.
void schedule(Function& function);

// Spills what is live across a call that may enter the caller again.
void save_registers_at_calls(Function& function, Builder& builder);

// Sets Block::join.
void place_joins(Function& function);

// Makes the loops that may wait for another thread yield.
void place_yields(std::vector<Function>& functions);

// Replaces branches round short blocks with guards. Successors stay as each thread sees them.
void guard_short_blocks(Function& function);

}  // namespace simtlm::lower
