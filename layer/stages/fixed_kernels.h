#pragma once

#include <array>
#include <span>

#include "layer/stages/objects.h"

namespace underpass::layer::stages {

struct Stages;

inline constexpr VkShaderStageFlags kStagesBeforeRasterizer =
    VK_SHADER_STAGE_ALL_GRAPHICS & ~VK_SHADER_STAGE_FRAGMENT_BIT;

// The files of kernels/.
enum class Fixed : uint8_t {
  PlanRuns,
  PlanRestarts,
  Assemble,
  CountPatches,
  PlanPatches,
  Tessellate,
  PlanEmits,
  CloseUp,
  CountClipped,
  PlanClipped,
  Clip,
  Tally,
  Capture,
  CopyQueries,
};

// The layer's own compute pipelines. Each is made when it is first needed. All throw DriverFailure.
class FixedKernels {
 public:
  explicit FixedKernels(Stages& stages) : stages_(stages) {}

  VkPipeline pipeline(Fixed which);
  VkPipelineLayout layout();
  VkDescriptorSetLayout emptySetLayout();
  void clear() { cleanups_.clear(); }

  Cleanup makeSetLayout(const VkDescriptorSetLayoutCreateInfo& info,
                        VkDescriptorSetLayout& layout) const;
  // For any kernel: these sets, and a Launch as its push constants.
  Cleanup makeLayout(std::span<const VkDescriptorSetLayout> sets, VkPipelineLayout& layout) const;
  // `info` lacks only its module.
  Cleanup makePipeline(VkComputePipelineCreateInfo info, std::span<const uint32_t> code,
                       VkPipelineCache cache, VkPipeline& pipeline) const;

 private:
  template <class Info, class Create, class Destroy, class Object>
  Cleanup makeRecorded(VkObjectType type, const Info& info, Create create, Destroy destroy,
                       Object& object) const;

  Stages& stages_;
  std::recursive_mutex mutex_;
  std::array<VkPipeline, static_cast<size_t>(Fixed::CopyQueries) + 1> pipelines_{};
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  VkDescriptorSetLayout emptySetLayout_ = VK_NULL_HANDLE;
  std::vector<Cleanup> cleanups_;
};

}  // namespace underpass::layer::stages
