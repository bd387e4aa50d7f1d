// Creating a render pass widens its dependencies for indirect reads, and records it for recipes.

#include "layer/hooks/render_pass.h"

#include <deque>

#include "layer/hooks/widen_dependency.h"
#include "layer/recipe/create_and_record.h"
#include "layer/vulkan/chain.h"

namespace underpass::layer {
namespace {

template <auto Next>
VkResult create(Device& device, VkDevice handle, const VkRenderPassCreateInfo* info,
                const VkAllocationCallbacks* allocator, VkRenderPass* pass) {
  if (!device.readsIndirectBuffers()) {
    return createAndRecord<Next>(device, handle, info, allocator, pass);
  }
  const auto dependencies = widenedCopy(info->pDependencies, info->dependencyCount);
  VkRenderPassCreateInfo copy = *info;
  copy.pDependencies = dependencies.data();
  return createAndRecord<Next>(device, handle, &copy, allocator, pass);
}

template <auto Next>
VkResult create2(Device& device, VkDevice handle, const VkRenderPassCreateInfo2* info,
                 const VkAllocationCallbacks* allocator, VkRenderPass* pass) {
  if (!device.readsIndirectBuffers()) {
    return createAndRecord<Next>(device, handle, info, allocator, pass);
  }
  auto dependencies = widenedCopy(info->pDependencies, info->dependencyCount);
  std::deque<ChainCopy> chains;
  for (VkSubpassDependency2& dependency : dependencies) {
    ChainCopy& chain = chains.emplace_back(dependency.pNext);
    if (auto* wider = chain.edit<VkMemoryBarrier2>(VK_STRUCTURE_TYPE_MEMORY_BARRIER_2))
      widen(*wider);
    warnOfLeftOut(chain, device.log);
    dependency.pNext = chain.head();
  }
  VkRenderPassCreateInfo2 copy = *info;
  copy.pDependencies = dependencies.data();
  return createAndRecord<Next>(device, handle, &copy, allocator, pass);
}

}  // namespace

std::span<const Hook> renderPassHooks() {
  constexpr auto kActive = &Device::rewritesShaders;  // Both purposes imply it.
  static const Hook hooks[] = {
      {UNDERPASS_FORWARDING_HOOK(CreateRenderPass, create), kActive},
      {UNDERPASS_FORWARDING_HOOK(CreateRenderPass2, create2), kActive},
      {UNDERPASS_FORWARDING_HOOK(CreateRenderPass2KHR, create2), kActive},
  };
  return hooks;
}

}  // namespace underpass::layer
