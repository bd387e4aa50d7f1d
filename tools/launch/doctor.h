#pragma once

#include <nlohmann/json_fwd.hpp>

#include "tools/launch/diagnosis.h"

namespace underpass::tools {

// Whether the layer loads, and its settings are right.
bool runDoctor(bool json);

// The parts of what that prints.
std::string describeLayer(const Diagnosis& diagnosis);
std::string describeGpu(const GpuReport& gpu);
nlohmann::ordered_json diagnosisJson(const Diagnosis& diagnosis);

}  // namespace underpass::tools
