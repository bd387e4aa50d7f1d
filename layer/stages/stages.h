#pragma once

#include <atomic>
#include <unordered_set>

#include "layer/hooks/hook.h"
#include "layer/stages/fixed_kernels.h"
#include "layer/stages/heaps.h"
#include "layer/stages/objects.h"

// Geometry and tessellation shaders, for a driver that has none. This part stands in the driver's
// place below the rest of the layer: it takes over entries of `Device::next`.
namespace underpass::layer::stages {

class CommandBuffer;
class HeldPipeline;
class LastingSet;

struct CommandPool {
  uint32_t family;
  std::unordered_set<VkCommandBuffer> buffers;
};

struct Stages {
  // Also takes over the entries.
  explicit Stages(Device& owner);
  // Destroys all that it has made, which needs the device and this object whole.
  void close();

  VkDeviceSize sizeOf(VkBuffer buffer) const;
  template <class Destroy, class Object>
  Cleanup destroyer(Destroy destroy, Object object) const {
    return Cleanup([=, handle = device.handle] { destroy(handle, object, nullptr); });
  }

  Device& device;
  const DeviceDispatch driver;   // Each of a command's names works if any does.
  const VkFlags emulatedStages;  // As pipeline stages.

  ObjectTable<VkBuffer, const VkDeviceSize> bufferSizes;
  ObjectTable<VkDescriptorSetLayout, const SetLayout> setLayouts;
  ObjectTable<VkPipelineLayout, PipelineLayout> pipelineLayouts;
  ObjectTable<VkDescriptorUpdateTemplate, const UpdateTemplate> updateTemplates;
  ObjectTable<VkDescriptorPool, DescriptorPool> descriptorPools;
  ObjectTable<VkDescriptorSet, LastingSet> lastingSets;
  std::atomic<bool> mayHaveLastingSets = false;
  ObjectTable<VkRenderPass, const RenderPass> renderPasses;
  ObjectTable<VkImage, const bool> volumes;
  ObjectTable<VkImageView, ImageView> imageViews;
  ObjectTable<VkFramebuffer, const Framebuffer> framebuffers;
  ObjectTable<VkQueryPool, const QueryPool> queryPools;
  ObjectTable<VkCommandPool, CommandPool> commandPools;
  ObjectTable<VkCommandBuffer, CommandBuffer> commandBuffers;
  ObjectTable<VkPipeline, HeldPipeline> pipelines;  // Those whose draws may run in compute.
  std::atomic<bool> hasHeldPipelines = false;
  Heaps heaps{device};
  FixedKernels kernels{*this};
};

VkFlags pipelineStagesOf(bool geometry, bool tessellation);

// Each takes over the entries of its area.
void followBuffers(DeviceDispatch& table);
void followLayouts(DeviceDispatch& table);
void followDescriptorSets(DeviceDispatch& table);
void followRenderPasses(DeviceDispatch& table, bool drawsLayerByLayer);
void followQueries(DeviceDispatch& table);
void followQueues(DeviceDispatch& table);
void followCommandBuffers(DeviceDispatch& table);
void useOlderForms(DeviceDispatch& table);

// Turns `f(Stages&, the command's parameters...)` into the command.
template <auto Function>
struct Below;

template <class Result, class Handle, class... Parameters,
          Result (*Function)(Stages&, Handle, Parameters...)>
struct Below<Function> {
  static VKAPI_ATTR Result VKAPI_CALL call(Handle handle, Parameters... parameters) {
    return shielded([&] {
      return Function(*DispatchMap<Device>::global().find(handle)->stages, handle, parameters...);
    });
  }
};

// Forgets an object, and destroys it.
template <auto Table, auto Destroy, class Object>
void destroyObject(Stages& stages, VkDevice handle, Object object,
                   const VkAllocationCallbacks* allocator) {
  (stages.*Table).remove(object);
  (stages.driver.*Destroy)(handle, object, allocator);
}

}  // namespace underpass::layer::stages
