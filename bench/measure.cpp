#include "bench/measure.h"

#include <malloc.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <limits>
#include <stdexcept>
#include <string>

namespace underpass::bench {
namespace {

constexpr int kRounds = 15;
constexpr double kSecondsPerRound = 0.03;

double secondsFor(const Work& work) {
  const std::clock_t start = std::clock();
  for (int calls = 1;; ++calls) {
    work();
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    if (seconds >= kSecondsPerRound) return seconds / calls;
  }
}

double statusBytes(const std::string& key) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(key)) return std::stod(line.substr(key.size())) * 1024;
  }
  throw std::runtime_error("/proc/self/status has no " + key);
}

}  // namespace

void keepFreedMemory() {
  constexpr int kHeapBytes = 64 << 20;  // Of a thread's heap in glibc.
  mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
  mallopt(M_TOP_PAD, kHeapBytes);
  mallopt(M_MMAP_THRESHOLD, kHeapBytes / 2);
}

std::vector<double> bestSeconds(const std::vector<Work>& works) {
  std::vector<double> best(works.size(), std::numeric_limits<double>::max());
  for (int round = 0; round < kRounds; ++round) {
    for (size_t i = 0; i < works.size(); ++i) best[i] = std::min(best[i], secondsFor(works[i]));
  }
  return best;
}

double residentBytes() { return statusBytes("VmRSS:"); }

double mostResidentBytes() { return statusBytes("VmHWM:"); }

double peakBytes(const Work& work) {
  malloc_trim(0);  // Or the work would hide in memory that is free but resident.
  constexpr int kResetPeak = 5;
  if (!(std::ofstream("/proc/self/clear_refs") << kResetPeak << std::flush)) {
    throw std::runtime_error("cannot reset the peak resident size");
  }
  const double before = residentBytes();
  work();
  return mostResidentBytes() - before;
}

}  // namespace underpass::bench
