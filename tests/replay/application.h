#pragma once

#include <functional>

#include "tests/support/instance.h"
#include "tests/support/shader_tools.h"

namespace underpass::test {

// A device under the layer, dumping, with the features that the spread of pipelines uses.
class Application {
 public:
  Application(const std::string& dumpFolder, Stack stack);
  Application(const Application&) = delete;
  ~Application();

  VkDevice device() const { return device_; }

  template <class Info, class Handle>
  Handle create(VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                const std::type_identity_t<Info>& info) {
    Handle handle{};
    check(make(device_, &info, nullptr, &handle), __PRETTY_FUNCTION__);
    cleanups_.emplace_back([=, this] { destroy(device_, handle, nullptr); });
    return handle;
  }

  VkPipelineShaderStageCreateInfo stage(Stage stage, const std::string& glsl);
  // In one call. The pipelines are not kept.
  void createPipelines(const std::vector<VkGraphicsPipelineCreateInfo>& infos) const;
  void createPipeline(const VkComputePipelineCreateInfo& info) const;

 private:
  Instance instance_;
  VkDevice device_{};
  std::vector<std::function<void()>> cleanups_;
};

}  // namespace underpass::test
