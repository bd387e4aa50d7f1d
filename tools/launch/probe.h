#pragma once

#include <set>
#include <string>
#include <vector>

#include "layer/feature.h"

namespace underpass::tools {

// A GPU as an application sees it.
struct GpuView {
  std::string name;
  std::string driver;
  std::string apiVersion;
  layer::PerFeature<bool> features{};
  std::string_view lacksForStages;  // Empty if they can be emulated.
  std::set<std::string> hideable;   // Features that it has, of those that the layer may hide.
  std::set<std::string> extensions;
};

struct Probe {
  std::vector<GpuView> gpus;
  std::string failure;  // Why there are none.
};

// Asks the loader, with the layers that the environment enables.
Probe probeGpus();

}  // namespace underpass::tools
