// Stands in for libnvidia-ml.so.1, with two cards. Their milliwatts are in the file `milliwatts` of
// the working directory; without it, they cannot report power.
#include <cstring>
#include <fstream>

namespace {

constexpr int kNotSupported = 3;
constexpr int kNotFound = 6;

struct Card {
  unsigned celsius;
};
constexpr Card kFirst{40};
constexpr Card kSecond{65};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInit_v2() { return 0; }
int nvmlShutdown() { return 0; }
const char* nvmlErrorString(int error) {
  return error == kNotFound ? "Not Found" : "Not Supported";
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, const Card** card) {
  *card = index == 0 ? &kFirst : &kSecond;
  return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, const Card** card) {
  *card = &kSecond;
  return std::strcmp(address, "0000:01:00.0") == 0 ? 0 : kNotFound;
}

int nvmlDeviceGetPowerUsage(const Card*, unsigned* milliwatts) {
  return std::ifstream("milliwatts") >> *milliwatts ? 0 : kNotSupported;
}

int nvmlDeviceGetClockInfo(const Card*, int clock, unsigned* megahertz) {
  *megahertz = 1000 + clock;
  return 0;
}

int nvmlDeviceGetTemperature(const Card* card, int sensor, unsigned* celsius) {
  *celsius = card->celsius;
  return sensor == 0 ? 0 : kNotSupported;
}
}
// NOLINTEND(readability-identifier-naming)
