#pragma once

#include <functional>
#include <span>

#include "tools/replay/gpu.h"

namespace underpass::tools::replay {

// A device like the application's.
class ReplayDevice {
 public:
  // Fails with all that the GPU lacks, or warns of it if that may be dropped. What `info` points
  // to is written.
  ReplayDevice(Gpu gpu, VkDeviceCreateInfo info, const std::vector<std::string>& extensions,
               bool dropMissing);
  ReplayDevice(const ReplayDevice&) = delete;
  ~ReplayDevice();

  const Gpu& gpu() const { return gpu_; }

  // What these create lives until destroyObjects.
  uint64_t createObject(VkStructureType type, const void* info);
  VkShaderModule createModule(std::span<const uint32_t> code);
  void destroyObjects();

  // The pipeline is not kept.
  void createPipeline(const VkGraphicsPipelineCreateInfo& info);
  void createPipeline(const VkComputePipelineCreateInfo& info);
  void createShader(const VkShaderCreateInfoEXT& info);

 private:
  template <class Info, class Object>
  Object create(const std::string& createName, const std::string& destroyName, const void* info);
  PFN_vkVoidFunction findCommand(const std::string& name) const;

  Gpu gpu_;
  VkDevice handle_ = VK_NULL_HANDLE;
  std::vector<std::function<void()>> destructions_;
};

}  // namespace underpass::tools::replay
