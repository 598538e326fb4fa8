simtlm_module(sm PUBLIC simtlm::engine simtlm::isa)
