simtlm_test(gpu SYSTEMC simtlm::gpu simtlm::lower)
