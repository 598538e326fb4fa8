simtlm_module(noc PUBLIC simtlm::engine)
