simtlm_module(power PUBLIC simtlm::platform PRIVATE simtlm::protocols Eigen3::Eigen)
