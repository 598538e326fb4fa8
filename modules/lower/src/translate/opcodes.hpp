// One function for each family of opcodes. The table that joins them is in opcodes.cpp.
#pragma once

#include "translate/translator.hpp"

namespace simtlm::lower {

void translate_opcode(Translator& t);

// memory.cpp
void translate_load(Translator& t);
void translate_store(Translator& t);
void translate_atomic(Translator& t);
void translate_fence(Translator& t);
void translate_hint(Translator& t);
void translate_cvta(Translator& t);
void translate_isspacep(Translator& t);

// async_copy.cpp
void translate_cp(Translator& t);
void translate_mbarrier(Translator& t);

// control.cpp
void translate_bra(Translator& t);
void translate_brx(Translator& t);
void translate_ending(Translator& t);
void translate_nanosleep(Translator& t);
void translate_barrier(Translator& t);

// calls.cpp
void translate_call(Translator& t);
void translate_stack(Translator& t);

// collectives.cpp
void translate_shfl(Translator& t);
void translate_vote(Translator& t);
void translate_match(Translator& t);
void translate_redux(Translator& t);
void translate_elect(Translator& t);
void translate_activemask(Translator& t);
void translate_warp_barrier(Translator& t);

// matrices.cpp
void translate_mma(Translator& t);
void translate_wmma(Translator& t);
void translate_matrix_access(Translator& t);
void translate_movmatrix(Translator& t);

// textures.cpp
void translate_tex(Translator& t);
void translate_image_query(Translator& t);
void translate_suld(Translator& t);
void translate_sust(Translator& t);
void translate_sured(Translator& t);

// Helpers that several families share.
Space take_space(Translator& t);
void take_cache_hints(Translator& t);
void emit_fence(Translator& t, isa::Effects effects);

}  // namespace simtlm::lower
