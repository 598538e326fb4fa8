simtlm_test(power SYSTEMC simtlm::gpu simtlm::lower)
