simtlm_test(workload SYSTEMC simtlm::workload)
