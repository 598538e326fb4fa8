// The program `api` runs the scenario that its argument names, and exits with 1 if a check fails.
#pragma once

#include <cstdio>
#include <cstdlib>

#define CHECK(condition)                                                            \
  do {                                                                              \
    if (!(condition)) {                                                             \
      std::fprintf(stderr, "%s:%d: %s is false\n", __FILE__, __LINE__, #condition); \
      std::exit(1);                                                                 \
    }                                                                               \
  } while (false)
#define OK(call) CHECK((call) == 0)

// It is defined apart from its caller, so every scenario needs the PTX to be linked.
__device__ int ten_times(int value);
__global__ void append(int* word, int digit);  // *word = 10 * *word + digit

int* device_word();  // holds 0
int value_of(const int* word);

// A toolkit need not have a driver library to link with, so functions are found as it runs.
void* entry_point(const char* name);
#define DRIVER(name) reinterpret_cast<decltype(&name)>(entry_point(#name))

void driver();
void textures();
void bad_ptx();
void captured_graph();
void explicit_graph();
void spoilt_capture();

void separate_devices();
void shared_host_memory();
void peer_copies();
void overlap();
void fault_on_one_device();
void contexts_of_devices();
