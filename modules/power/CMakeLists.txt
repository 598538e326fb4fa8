simtlm_module(power PUBLIC simtlm::platform PRIVATE simtlm::protocols)
