#pragma once

#include <nlohmann/json_fwd.hpp>

#include "layer/debug/dump/draw_files.h"
#include "layer/services/pipelines/pipelines.h"

namespace underpass::layer {

// One pipeline's file in the dump. Every change rewrites it.
class PipelineFile : public Observation {
 public:
  // Writes the pipeline and its code.
  PipelineFile(const Device& device, const DumpFolder& folder, DrawFiles& draws,
               const PipelinePlan& plan, const char* kind, nlohmann::json recipe);

  void setResult(VkResult result) override;
  void setName(const std::string& name) override;
  void setOrigin(const Observation& origin) override;
  std::shared_ptr<DrawObserver> observeDraws() const override { return draws_.observerOf(id_); }

 private:
  template <class Edit>
  void rewrite(Edit edit);
  std::string file() const { return "pipelines/" + id_ + ".json"; }
  void watchForExit();

  const DumpFolder& folder_;
  DrawFiles& draws_;
  std::string id_;
  std::string text_;  // A fraction of the size of the same as a tree.
  std::chrono::steady_clock::time_point started_;
  std::optional<AtExit> atExit_;  // While the driver compiles it.
};

}  // namespace underpass::layer
