simtlm_test(platform SYSTEMC simtlm::platform)
