// Measures the layer beside the bare driver.
// Usage: underpass_bench_vulkan [GROUP...]

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

#include "bench/measure.h"
#include "bench/rows.h"

namespace underpass::bench {
namespace {

struct Group {
  const char* name;
  void (*print)();
};

constexpr Group kGroups[] = {{"pipelines", pipelineRows},
                             {"pointers", pointerRows},
                             {"clipping", clippingRows},
                             {"geometry", geometryRows},
                             {"tessellation", tessellationRows},
                             {"features", featureRows},
                             {"descriptors", descriptorRows},
                             {"textures", textureRows},
                             {"recording", recordingRows},
                             {"start", startRows},
                             {"growth", growthRows},
                             {"counts", countRows},
                             {"cycles", cycleRows}};

const Group& groupNamed(const std::string& name) {
  std::string known;
  for (const Group& group : kGroups) {
    if (name == group.name) return group;
    known += std::string(" ") + group.name;
  }
  throw std::runtime_error(name + " is not one of:" + known);
}

}  // namespace
}  // namespace underpass::bench

int main(int argc, char** argv) try {
  using namespace underpass::bench;
  if (argc == 4 && argv[1] == std::string(kStartOption)) {
    drawFirstFrame(argv[2], argv[3]);
    return 0;
  }
  std::vector<Group> chosen;
  for (int i = 1; i < argc; ++i) chosen.push_back(groupNamed(argv[i]));
  if (chosen.empty()) chosen.assign(std::begin(kGroups), std::end(kGroups));
  // Or each of its many instances would say that the driver is newer than the build.
  setenv("VK_UNDERPASS_LOG", "error", 0);
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
  keepFreedMemory();
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  for (const Group& group : chosen) group.print();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "underpass_bench_vulkan: %s\n", error.what());
  return 1;
}
