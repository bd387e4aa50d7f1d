#pragma once

#include <memory>

#include "tools/dump.h"
#include "tools/replay/gpu.h"

// The pipelines of a dump, as far as replaying needs them.
namespace underpass::tools::replay {

struct StageRecord {
  std::string stage;
  std::string hash;        // Empty in a stage that the layer added.
  std::string handedDown;  // Empty if the driver got no code.
};

struct Record {
  std::string id;
  std::string kind;
  std::string name;
  std::string status;
  bool isSuspect = false;  // It was left compiling.
  GpuIdentity gpu;
  std::vector<StageRecord> stages;
  std::shared_ptr<const nlohmann::json> whole;

  // One line.
  std::string describe() const;
};

Record readRecord(const Dump& dump, const std::string& id);

// The one that `wanted` means: the start of an id or of a shader's hash. If that is empty, the one
// that was left compiling, or the only one. Otherwise it fails with the candidates.
Record chooseRecord(const Dump& dump, const std::string& wanted);

// Writes a dump of just this pipeline to a new or empty folder.
void exportRecord(const Dump& dump, const Record& record, const std::filesystem::path& folder);

}  // namespace underpass::tools::replay
