#pragma once

#include "tools/launch/probe.h"

namespace underpass::tools {

// How far a client gets on a GPU.
struct Reach {
  std::string level;                 // Empty if it does not start.
  std::vector<std::string> missing;  // For its higher levels, in their order.
};

struct ClientReport {
  std::string key;
  std::string name;
  Reach alone;
  Reach withLayer;
};

std::vector<ClientReport> reportClients(const GpuView& bare, const GpuView& layered);

}  // namespace underpass::tools
