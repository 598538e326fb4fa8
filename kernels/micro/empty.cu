// A kernel that does nothing, for the cost of starting the simulator.
#include "../check.cuh"

__global__ void empty() {}

int main() {
  empty<<<1, 32>>>();
  CUDA_SYNC();
  return pass();
}
