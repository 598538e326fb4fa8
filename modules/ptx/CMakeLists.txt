simtlm_module(ptx PUBLIC simtlm::base)
