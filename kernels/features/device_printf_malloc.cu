// Builds linked lists on the device heap in one kernel, then prints and frees them in another.
// Stresses device malloc and free, and printf's formats; the printed text is captured and checked.
#include <unistd.h>

#include <string>

#include "../check.cuh"

constexpr int kThreads = 40;

#define LINE_FORMAT "list %02d %-5s %c sum=%lld hex=%#x mean=%8.3f %.2e 100%%\n"
#define LINE_ARGUMENTS(id, sum)                                                             \
  id, id % 2 ? "odd" : "even", 'a' + id % 26, sum, unsigned(sum), double(sum) / length(id), \
      id * 0.25f

struct Node {
  Node* next;
  long long value;
};

__host__ __device__ int length(int id) { return id % 4 + 1; }
__host__ __device__ long long value_at(int id, int position) {
  return (id - 20) * 1000000007ll + position;
}

__global__ void build(Node** heads, int* refused) {
  const int id = threadIdx.x;
  Node* head = nullptr;
  for (int position = 0; position < length(id); ++position) {
    Node* node = static_cast<Node*>(malloc(sizeof(Node)));
    if (node == nullptr) break;
    *node = {head, value_at(id, position)};
    head = node;
  }
  heads[id] = head;
  if (id == 0) {
    heads[kThreads] = static_cast<Node*>(malloc(size_t(1) << 30));  // the default heap is 8 MB
    *refused = heads[kThreads] == nullptr;
  }
}

__global__ void consume(Node* const* heads, long long* sums) {
  const int id = threadIdx.x;
  long long sum = 0;
  for (Node* node = heads[id]; node != nullptr;) {
    Node* const next = node->next;
    sum += node->value;
    free(node);
    node = next;
  }
  sums[id] = sum;
  printf(LINE_FORMAT, LINE_ARGUMENTS(id, sum));
}

int main() {
  DeviceArray<Node*> d_heads(kThreads + 1);
  DeviceArray<long long> d_sums(kThreads);
  DeviceArray<int> d_refused(1);
  build<<<1, kThreads>>>(d_heads, d_refused);
  CUDA_SYNC();

  std::FILE* capture = std::tmpfile();
  const int real_stdout = dup(STDOUT_FILENO);
  EXPECT(capture != nullptr && real_stdout >= 0);
  std::fflush(stdout);
  EXPECT(dup2(fileno(capture), STDOUT_FILENO) >= 0);
  consume<<<1, kThreads>>>(d_heads, d_sums);
  const cudaError_t outcome = cudaDeviceSynchronize();
  std::fflush(stdout);
  EXPECT(dup2(real_stdout, STDOUT_FILENO) >= 0);
  CUDA_CHECK(outcome);
  CUDA_CHECK(cudaGetLastError());

  // Threads print in any order, and a simulator may add lines of its own.
  std::vector<std::string> lines;
  char line[256];
  std::rewind(capture);
  while (std::fgets(line, sizeof line, capture))
    if (std::strncmp(line, "list ", 5) == 0) lines.push_back(line);
  std::sort(lines.begin(), lines.end());
  if (lines.size() != kThreads) fail("%zu lines were printed, expected %d", lines.size(), kThreads);

  std::vector<long long> sums(kThreads);
  for (int id = 0; id < kThreads; ++id) {
    for (int position = 0; position < length(id); ++position) sums[id] += value_at(id, position);
    std::snprintf(line, sizeof line, LINE_FORMAT, LINE_ARGUMENTS(id, sums[id]));
    if (lines[id] != line) {
      std::printf("printed:  %sexpected: %s", lines[id].c_str(), line);
      fail("thread %d printed the wrong text", id);
    }
  }
  expect_equal("sums", d_sums.to_host(), sums);
  EXPECT(d_refused.to_host()[0] == 1);
  const std::vector<Node*> heads = d_heads.to_host();
  for (const Node* head : heads) EXPECT(reinterpret_cast<uintptr_t>(head) % 16 == 0);
  return pass();
}
