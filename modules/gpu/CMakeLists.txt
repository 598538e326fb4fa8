simtlm_module(gpu PUBLIC simtlm::platform simtlm::sm PRIVATE simtlm::memory simtlm::noc)
