// Times work on SPIR-V modules against SPIRV-Tools' optimizer with no passes.
// Usage: underpass_bench_spirv [FOLDER...]

#include <cstdio>
#include <stdexcept>

#include "bench/jobs.h"
#include "bench/measure.h"

namespace underpass::bench {
namespace {

struct Job {
  const char* name;
  Words (*run)(const Words&);
};

constexpr Job kJobs[] = {{"read, write", readAndWrite}, {"read, lower, write", lowerClipDistances}};

double bytesOf(const Words& words) { return static_cast<double>(words.size() * sizeof(words[0])); }

void compare(const Job& job, const std::string& input, std::vector<Words> modules) {
  const size_t leftOut = std::erase_if(modules, [&](const Words& words) {
    return job.run(words).empty() || throughSpirvTools(words).empty();
  });
  if (modules.empty()) throw std::runtime_error(input + " has no module for: " + job.name);
  double bytes = 0;
  for (const Words& words : modules) bytes += bytesOf(words);

  const auto onAll = [&](Words (*run)(const Words&)) -> Work {
    return [&modules, run] {
      for (const Words& words : modules) run(words);
    };
  };
  const std::vector<double> seconds = bestSeconds({onAll(job.run), onAll(throughSpirvTools)});
  std::printf("%-18s %7zu %8zu %5.2f %7.2f %14.2f %5.1fx  %s\n", job.name, modules.size(), leftOut,
              bytes / 1e6, seconds[0] * 1e3, seconds[1] * 1e3, seconds[1] / seconds[0],
              input.c_str());
}

void scale(const Job& job, const Words& small, const Words& large) {
  const std::vector<double> seconds =
      bestSeconds({[&] { job.run(small); }, [&] { job.run(large); }});
  const auto peak = [&](const Words& words) {
    return peakBytes([&] { job.run(words); }) / bytesOf(words);
  };
  std::printf(
      "%-18s %.2f MB takes %.2f ms, %.2f MB %.2f ms: %.1fx; peak memory %.1fx and %.1fx its size\n",
      job.name, bytesOf(small) / 1e6, seconds[0] * 1e3, bytesOf(large) / 1e6, seconds[1] * 1e3,
      seconds[1] / seconds[0], peak(small), peak(large));
}

}  // namespace
}  // namespace underpass::bench

int main(int argc, char** argv) try {
  using namespace underpass::bench;
  const Words small = generateBytes(500'000);
  const Words large = generateBytes(5'000'000);
  // First, while the heap is not yet full of the holes that SPIRV-Tools leaves.
  for (const Job& job : kJobs) scale(job, small, large);
  // Neither of these fits the processor's caches.
  for (const Job& job : kJobs) scale(job, generateBytes(2'500'000), generateBytes(25'000'000));
  const Job slowest{"lower, hidden sign", lowerClipDistances};
  const Words hidden = generateBytes(5'000'000, true);
  scale(slowest, generateBytes(500'000, true), hidden);
  std::puts("\njob                modules left out    MB  our ms SPIRV-Tools ms  ratio  input");
  for (const Job& job : kJobs) {
    for (int i = 1; i < argc; ++i) compare(job, argv[i], readFolder(argv[i]));
    compare(job, "generated", {large});
  }
  compare(slowest, "generated", {hidden});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "underpass_bench_spirv: %s\n", error.what());
  return 1;
}
