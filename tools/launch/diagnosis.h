#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "tools/launch/clients.h"

namespace underpass::tools {

struct FeatureReport {
  std::string name;
  std::string support;  // "native", "emulated" or "not available".
  std::string reason;   // Empty if it is native.
};

struct GpuReport {
  std::string name;
  std::string driver;
  std::string apiVersion;
  bool isSoftware;
  std::vector<ClientReport> clients;
  std::vector<FeatureReport> features;
  std::vector<std::string> hidden;
};

struct Diagnosis {
  std::filesystem::path manifest;
  std::string layerFault;  // Empty if the layer loads.
  std::map<std::string, std::string> settings;
  std::vector<std::string> problems;
  std::vector<GpuReport> gpus;
};

// Compares what an application sees alone with what it sees under `underpass run`.
Diagnosis diagnose();

}  // namespace underpass::tools
