#pragma once

#include "layer/pipeline/plan.h"
#include "layer/recipe/deep_copy.h"

#ifdef VK_EXT_shader_object

namespace underpass::layer {

// What the driver binds in place of a set of shader objects.
struct LoweredSet {
  std::map<VkShaderStageFlagBits, VkShaderEXT> variants;  // Empty if the originals will do.
  std::shared_ptr<const FedPipeline> fed;
};

// An application's shader object. Its neighbours are known only when it is bound, so it keeps all
// that it takes to create variants then. Safe to use from any thread.
class ShaderObject {
 public:
  // `info` holds SPIR-V. Throws ir::Error.
  ShaderObject(Device& device, const VkShaderCreateInfoEXT& info);
  ~ShaderObject();

  const VkPipelineShaderStageCreateInfo& stage() const { return *stage_; }
  GivenShaders given() const;
  void setName(const char* name);
  // Says that the driver's object has none of the code.
  void setPlaceholder() { isPlaceholder_ = true; }

  // For a set that a draw could use, in the order of its stages. The result is kept, and lives as
  // long as they all do. Logs why it fails.
  static VkResult lowerSet(std::span<const std::shared_ptr<ShaderObject>> set,
                           std::shared_ptr<const LoweredSet>& lowered);

 private:
  static VkResult makeVariants(std::span<const std::shared_ptr<ShaderObject>> set,
                               const PipelinePlan& plan, LoweredSet& lowered);
  VkResult variant(VkShaderCreateInfoEXT info, std::span<const uint32_t> code, VkShaderEXT& handle);

  Device& device_;
  const uint64_t serial_;  // Unlike a handle, it is never used again.
  DeepCopy storage_;
  const VkPipelineShaderStageCreateInfo* stage_;
  VkShaderCreateInfoEXT info_;
  std::vector<VkDescriptorSetLayout> setLayouts_;
  std::vector<VkPushConstantRange> pushRanges_;
  std::vector<Lifetimes::Hold> holds_;
  bool isPlaceholder_ = false;

  mutable std::mutex mutex_;  // For all below.
  GivenShaders given_;
  std::map<std::string, VkShaderEXT> variants_;
  std::map<std::vector<uint64_t>, std::shared_ptr<const LoweredSet>>
      sets_;  // Those that start with it.
};

}  // namespace underpass::layer

#endif
