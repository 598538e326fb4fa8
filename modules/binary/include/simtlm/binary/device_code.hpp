// Takes from a fat binary what one GPU needs, and decompresses nothing else.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "simtlm/binary/cubin.hpp"
#include "simtlm/binary/fatbin.hpp"

namespace simtlm::binary {

struct PtxFile {
  std::string source;  // the .cu file's name; empty unless recorded
  std::string text;
  unsigned architecture = 0;
};

struct DeviceCode {
  std::vector<PtxFile> ptx;  // none, one, or after a device link one for each object, to be linked
  std::map<std::string, KernelResources> kernels;  // empty when there is no cubin
};

// `architecture` is the GPU's, such as 70. PTX for a newer one is chosen if there is no other.
// NVIDIA's device runtime library is left out: calls of it, such as cudaLaunchDevice, stay
// external for the simulator to serve.
DeviceCode extract(const Fatbin& fatbin, unsigned architecture);

}  // namespace simtlm::binary
