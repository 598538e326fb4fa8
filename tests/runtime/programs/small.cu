// Exits with 7 if its kernel ran, after checking which default stream it was compiled for.
__global__ void store(int* word) { *word = 7; }

int main() {
  int* word = nullptr;
  cudaMallocManaged(&word, sizeof *word);
  store<<<1, 1>>>(word);
  cudaStreamSynchronize(nullptr);

  unsigned long long own = 0, legacy = 0;
  cudaStreamGetId(nullptr, &own);
  cudaStreamGetId(cudaStreamLegacy, &legacy);
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  if (own == legacy) return 1;
#else
  if (own != legacy) return 1;
#endif
  return cudaGetLastError() == cudaSuccess ? *word : 1;
}
