simtlm_test(networks_bench SYSTEMC simtlm::noc)
