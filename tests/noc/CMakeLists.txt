simtlm_test(noc SYSTEMC simtlm::noc)
