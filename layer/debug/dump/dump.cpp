#include <nlohmann/json.hpp>

#include "layer/core/command_buffer.h"
#include "layer/core/implementation.h"
#include "layer/core/kept_objects.h"
#include "layer/debug/dump/pipeline_file.h"
#include "layer/debug/dump/recipes.h"

namespace underpass::layer {
namespace {

class Dump : public PipelineObserver {
 public:
  Dump(const Device& device, const VkDeviceCreateInfo& info)
      : device_(device),
        folder_(device.instance.workingFolder / device.settings.dumpFolder, device.log),
        recipe_(recipeOf(device, info)) {}

  void inspected(const ShaderCode& code, bool isValid) const override {
    if (!isValid) folder_.writeCode("shaders", code.words, "bad");
    for (const spv::ExecutionModel stage : code.stages) {
      folder_.writeCode("shaders", code.words, suffixOf(stage));
    }
  }
  Result compiling(const PipelinePlan& plan,
                   const VkGraphicsPipelineCreateInfo& info) const override {
    return start(plan, "graphics", info);
  }
  Result compiling(const PipelinePlan& plan,
                   const VkComputePipelineCreateInfo& info) const override {
    return start(plan, "compute", info);
  }
  Result compiling(const PipelinePlan& plan,
                   std::span<const VkShaderCreateInfoEXT> infos) const override {
    return start(plan, "shader_objects", infos);
  }

  void writeCounts() const { draws_.writeCounts(); }

 private:
  template <class Info>
  Result start(const PipelinePlan& plan, const char* kind, const Info& info) const {
    nlohmann::json recipe;
    if (!plan.refusal) {
      recipe = recipe_;
      recipe["pipeline"] = recipeOf(device_, info);
    }
    return std::make_shared<PipelineFile>(device_, folder_, draws_, plan, kind, std::move(recipe));
  }

  const Device& device_;
  DumpFolder folder_;
  mutable DrawFiles draws_{folder_};
  nlohmann::json recipe_;  // The device's part of each.
};

void attach(Device& device, const VkDeviceCreateInfo& info) {
  keepLayouts(device);
  keepSamplers(device);
  device.service<Pipelines>().observer = std::make_unique<Dump>(device, info);
  device.onEnd.push_back([](CommandBuffer& buffer) {
    static_cast<const Dump&>(*buffer.device.service<Pipelines>().observer).writeCounts();
  });
  if (!device.settings.dumpVertices.isEmpty() && !device.offer.uses("emulated_draws")) {
    const Clause* need = device.offer.unmetNeed(*findDescription("emulated_draws"));
    device.log.warning("the setting dump_vertices saves nothing, since the driver lacks " +
                       std::string(need->text));
  }
}

}  // namespace

extern const Implementation kDump{.attach = attach};

}  // namespace underpass::layer
