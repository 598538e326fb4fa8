#include "scenarios.cuh"

__device__ int ten_times(int value) { return 10 * value; }

int* device_word() {
  int* word = nullptr;
  OK(cudaMalloc(&word, sizeof *word));
  OK(cudaMemset(word, 0, sizeof *word));
  return word;
}

int value_of(const int* word) {
  int value = -1;
  OK(cudaMemcpy(&value, word, sizeof value, cudaMemcpyDefault));
  return value;
}
