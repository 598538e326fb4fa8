// Runs the same non-inlined functions on the device and the host, with per-thread control flow.
// Stresses the call stack: recursion, function pointers, virtual calls, structs by value,
// dynamically indexed local arrays and a dense switch.
#include "../check.cuh"

#define CALLABLE __host__ __device__ __noinline__

constexpr int kThreads = 128;

// Each frame lends the address of its own variable to the frames below.
CALLABLE uint32_t descend(int depth, uint32_t* inherited) {
  *inherited += depth;
  if (depth < 2) return *inherited;
  uint32_t own = *inherited * 5;
  const uint32_t left = descend(depth - 1, &own);
  const uint32_t right = descend(depth - 2, &own);
  return 3 * left + (right ^ own);
}

using Operation = uint32_t (*)(uint32_t, uint32_t);
CALLABLE uint32_t add(uint32_t a, uint32_t b) { return a + b; }
CALLABLE uint32_t multiply(uint32_t a, uint32_t b) { return a * b; }
CALLABLE uint32_t gcd(uint32_t a, uint32_t b) { return b == 0 ? a : gcd(b, a % b); }
__device__ Operation d_operations[] = {add, multiply, gcd};

struct Shape {
  __host__ __device__ virtual uint32_t area() const = 0;
};
struct Square : Shape {
  uint32_t side;
  __host__ __device__ explicit Square(uint32_t s) : side(s) {}
  CALLABLE uint32_t area() const override { return side * side; }
};
struct Triangle : Shape {
  uint32_t base, height;
  __host__ __device__ Triangle(uint32_t b, uint32_t h) : base(b), height(h) {}
  CALLABLE uint32_t area() const override { return base * height / 2; }
};
CALLABLE uint32_t area_of(const Shape& shape) { return shape.area(); }

struct Record {
  int8_t tag;
  uint64_t wide;
  int16_t parts[3];
};
CALLABLE Record advance(Record record, uint32_t step) {
  record.wide = record.wide * step + record.tag;
  record.parts[step % 3] /= 2;
  record.tag /= 3;
  return record;
}

CALLABLE uint32_t shuffle_locally(uint32_t seed) {
  uint32_t table[24];
  for (uint32_t i = 0; i < 24; ++i) table[i] = seed * (i + 1);
  for (uint32_t i = 0; i < 24; ++i) table[(table[i] >> 8) % 24] += table[i] >> 3;
  return table[seed % 24];
}

CALLABLE uint32_t interpret(uint32_t program, uint32_t value) {
  for (; program != 0; program /= 12) {
    switch (program % 12) {
      case 0:
        value += 17;
        break;
      case 1:
        value *= 5;
        break;
      case 2:
        value ^= value >> 7;
        break;
      case 3:
        value = ~value;
        [[fallthrough]];
      case 4:
        value -= program;
        break;
      case 5:
        value = value << 9 | value >> 23;
        break;
      case 6:
        value += value / 3;
        break;
      case 7:
        value ^= 0x5A5A;
        break;
      case 8:
        value *= value | 1;
        break;
      case 9:
        return value;
      default:
        ++value;
    }
  }
  return value;
}

constexpr int kResults = 8;

__host__ __device__ void evaluate(uint32_t x, Record record, const Operation* operations,
                                  uint64_t* out) {
  uint32_t root = x;
  out[0] = descend(x % 7, &root);
  out[1] = operations[x % 3](x >> 24, x >> 8 & 0xFF);
  const Square square(x >> 20);
  const Triangle triangle(x >> 22, x & 0xFF);
  out[2] = area_of(x & 16 ? static_cast<const Shape&>(square) : triangle);
  const Record next = advance(record, x);
  out[3] = next.wide - record.wide;
  out[4] = next.tag + next.parts[0] + 3 * next.parts[1] + 9 * next.parts[2];
  out[5] = shuffle_locally(x);
  out[6] = interpret(x, x);
  out[7] = root;
}

__global__ void evaluate_all(const uint32_t* in, Record record, uint64_t* out) {
  evaluate(in[threadIdx.x], record, d_operations, out + threadIdx.x * kResults);
}

int main() {
  const std::vector<uint32_t> in = Rng().words(kThreads);
  const Record record{-100, 0x123456789ABCDEFull, {-3000, 200, -10}};

  // Seven frames of descend() or thirteen of gcd() fit the default stack of 1 KB.
  DeviceArray<uint32_t> d_in(in);
  DeviceArray<uint64_t> d_out(kThreads * kResults);
  evaluate_all<<<1, kThreads>>>(d_in, record, d_out);
  CUDA_SYNC();

  const Operation operations[] = {add, multiply, gcd};
  std::vector<uint64_t> want(kThreads * kResults);
  for (int t = 0; t < kThreads; ++t) evaluate(in[t], record, operations, &want[t * kResults]);
  expect_equal("out", d_out.to_host(), want);
  return pass();
}
