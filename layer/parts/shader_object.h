#pragma once

#include "layer/pipeline/plan.h"
#include "layer/recipe/deep_copy.h"

namespace underpass::layer {

// What the driver binds in place of a set of shader objects.
struct LoweredSet {
  std::map<VkShaderStageFlagBits, VkShaderEXT> variants;  // Empty if the originals will do.
  std::shared_ptr<const FedPipeline> fed;
  VkShaderStageFlags stages = VK_SHADER_STAGE_FRAGMENT_BIT;  // Those that it decides.
};

// An application's shader object. Its neighbours are known only when it is bound, so it keeps all
// that it takes to create variants then. Safe to use from any thread.
class ShaderObject {
 public:
  // `info` holds SPIR-V. Throws ir::Error.
  ShaderObject(Device& device, const VkShaderCreateInfoEXT& info);
  ~ShaderObject();

  const VkPipelineShaderStageCreateInfo& stage() const { return stage_; }
  GivenShaders given() const;
  void setName(const char* name);
  // Says that the driver's object has none of the code.
  void setPlaceholder() { isPlaceholder_ = true; }

  // Leaves `lowered` null until the application has bound enough for a draw. The result is kept,
  // and lives as long as all those shaders do. Logs why it fails.
  static VkResult lowerBound(const Device& device, const BoundShaders& bound,
                             std::shared_ptr<const LoweredSet>& lowered);

 private:
  using Set = std::vector<std::shared_ptr<ShaderObject>>;  // In the order of its stages.
  struct KeptSet {
    std::vector<std::weak_ptr<ShaderObject>> members;
    std::shared_ptr<const LoweredSet> lowered;
  };

  static VkResult lowerSet(const Set& set, bool movesSamples,
                           std::shared_ptr<const LoweredSet>& lowered);
  static std::vector<VkShaderCreateInfoEXT> variantInfos(const Set& set, const PipelinePlan& plan);
  static VkResult makeVariants(const Set& set, const PipelinePlan& plan,
                               std::span<const VkShaderCreateInfoEXT> infos, LoweredSet& lowered);
  void forgetDeadSets();
  VkResult variant(VkShaderCreateInfoEXT info, std::span<const uint32_t> code, VkShaderEXT& handle);

  Device& device_;
  const uint64_t serial_;  // Unlike a handle, it is never used again.
  DeepCopy storage_;
  VkShaderCreateInfoEXT info_;
  VkPipelineShaderStageCreateInfo stage_;
  std::vector<Lifetimes::Hold> holds_;
  bool isPlaceholder_ = false;

  mutable std::mutex mutex_;  // For all below.
  GivenShaders given_;
  std::map<std::string, VkShaderEXT> variants_;
  std::map<std::vector<uint64_t>, KeptSet> sets_;  // Those that start with it.
  size_t setsAfterSweep_ = 0;
};

}  // namespace underpass::layer
