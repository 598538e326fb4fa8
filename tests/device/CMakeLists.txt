simtlm_test(device SYSTEMC simtlm::device)
