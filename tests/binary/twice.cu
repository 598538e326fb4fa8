// The smallest program with a kernel, and with a call that may cross translation units.
__device__ int twice(int value);

#ifdef WHOLE
#include "callee.cu"
#endif

extern "C" __global__ void kernel(int* value) { *value = twice(*value); }

int main() { kernel<<<1, 1>>>(nullptr); }
