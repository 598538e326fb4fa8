simtlm_module(binary PUBLIC simtlm::base PRIVATE PkgConfig::ZSTD PkgConfig::LZ4 PkgConfig::LIBELF)
