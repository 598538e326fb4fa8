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

// Gives short counted loops a copy that does several rounds at once.
void unroll_loops(Function& function, Builder& builder);

// Turns an instruction that repeats an earlier one into a move.
void share_subexpressions(Function& function, Builder& builder);

// Joins a multiplication or shift to the addition that follows it, and a comparison to the logic.
void fuse_arithmetic(Function& function, Builder& builder);

// Makes negations and absolute values part of the operands that read them.
void fold_signs(Function& function);

// Turns neighbouring shared or constant loads into vector loads, where alignment is certain.
void merge_loads(Function& function, const Builder& builder);

// Makes an instruction part of the one that reads it, where the machine has one for both. From
// here on, an instruction with feeders has its shape only in name.
void absorb(Function& function, const Builder& builder);

// Gives both sides of a move one register, where their values never differ while both are live.
void coalesce_moves(Function& function);

// Sets Block::join.
void place_joins(Function& function);

// Lowers the cost of instructions whose literals make them simpler.
void simplify_costs(Function& function, const Builder& builder);

// Moves integer work that is the same for all lanes to the uniform unit.
void use_uniform_datapath(Function& function);

// Moves the constants that an instruction has no room for into registers.
void load_constants(Function& function, Builder& builder);

// Adds the micro-ops that only take time, for instructions that hardware needs several for.
void expand_costs(Function& function, unsigned architecture);

// Reorders each block, so that loads start early and independent chains interleave.
void schedule(Function& function);

// Shares integer work between the integer and FMA pipes.
void balance_pipes(Function& function, unsigned architecture);

// Spills what is live across a call that may enter the caller again.
void save_registers_at_calls(Function& function, Builder& builder);

// Makes the loops that may wait for another thread yield.
void place_yields(std::vector<Function>& functions);

// Replaces branches round short blocks with guards. Successors stay as each thread sees them.
void guard_short_blocks(Function& function);

// Adds the instructions that open and close each region in which lanes may part.
void mark_regions(Function& function, unsigned architecture);

// Adds those that every kernel starts with.
void add_prologue(Function& kernel, unsigned architecture);

// Helpers that passes share.
Instruction idle_step(Unit unit, std::uint32_t line);     // it only takes time
std::vector<Unit> region_opening(unsigned architecture);  // SSY, or BSSY and what comes with it

}  // namespace simtlm::lower
