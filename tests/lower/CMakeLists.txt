simtlm_test(lower simtlm::lower)
