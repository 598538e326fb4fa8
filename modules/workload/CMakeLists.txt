simtlm_module(workload PUBLIC simtlm::gpu PRIVATE simtlm::device simtlm::yaml)
