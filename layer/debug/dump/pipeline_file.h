#pragma once

#include <nlohmann/json_fwd.hpp>

#include "layer/debug/dump/dump_folder.h"
#include "layer/services/pipelines/pipelines.h"

namespace underpass::layer {

// One pipeline's file in the dump. Every change rewrites it.
class PipelineFile : public Observation {
 public:
  // Writes the pipeline and its code.
  PipelineFile(const Device& device, const DumpFolder& folder, const PipelinePlan& plan,
               const char* kind, nlohmann::json recipe);

  void setResult(VkResult result) override;
  void setName(const std::string& name) override;

 private:
  template <class Edit>
  void rewrite(Edit edit);

  const DumpFolder& folder_;
  std::string file_;
  std::string text_;  // A fraction of the size of the same as a tree.
  std::chrono::steady_clock::time_point started_;
};

}  // namespace underpass::layer
