simtlm_module(memory PUBLIC simtlm::engine)
