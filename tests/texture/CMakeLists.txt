simtlm_test(texture simtlm::lower)
