simtlm_module(sm PUBLIC simtlm::protocols)
