#include "layer/core/device_request.h"
#include "layer/core/hook.h"
#include "layer/services/held_passes/pass_holder.h"
#include "layer/services/memory/memory.h"
#include "layer/services/prepass/heaps.h"
#include "layer/services/prepass/kernels.h"
#include "layer/services/prepass/layer_views.h"
#include "layer/services/prepass/sweep.h"
#include "layer/services/queries/queries.h"
#include "layer/services/synchronization/synchronization.h"

namespace underpass::layer {
namespace {

class PrepassHolder : public PassHolder {
 public:
  using PassHolder::PassHolder;

 private:
  // The driver would count raster shaders' draws in a query of primitives. So one that begins
  // outside a pass is begun only at its end, and spare ones count for it in each pass.
  bool withholds(const Command& command) override {
    if (const std::optional<ActiveQuery> begun = queryBegunBy(command)) {
      const auto pool = buffer_.device.objects.find<QueryPool>(begun->pool);
      if (!pool || pool->type == VK_QUERY_TYPE_OCCLUSION) return false;
      queries_.push_back(*begun);
      return true;
    }
    if (const auto ended = takeEnded(queries_, command)) buffer_.play(*ended->begin);
    return false;
  }
  bool hasOwnWork() const override { return !queries_.empty(); }
  void playPass(const Command& begin) override { sweepPass(buffer_, begin, queries_); }

  std::vector<ActiveQuery> queries_;
};

// Submissions and waits are the moments to look for draws that did not fit.
template <auto Wait>
struct ReportAfter {
  VkResult operator()(Device& device, auto... parameters) const {
    VkResult result = VK_SUCCESS;
    if constexpr (std::is_invocable_v<decltype(device.driver.*Wait), decltype(parameters)...>) {
      result = (device.driver.*Wait)(parameters...);
    } else {
      result = (device.driver.*Wait)(device.handle, parameters...);
    }
    device.service<Heaps>().report();
    return result;
  }
  static void install(Device& device) { hook<Wait, ReportAfter{}>(device); }
};

void advertise(const Offer& offer, void* answer) {
  if (auto* family = find<VkQueueFamilyProperties2>(answer)) {
    VkQueueFamilyProperties& it = family->queueFamilyProperties;
    if (it.queueFlags & VK_QUEUE_GRAPHICS_BIT) it.queueCount = 1;
  }
  // Where the driver keeps a stage, it is for the driver to say.
  auto keeps = [&](auto stage) { return offer.isNative(stage) && !offer.emulates(stage); };
  if (auto* all = find<VkPhysicalDeviceFeatures2>(answer);
      all && !keeps("geometry_shader") && !keeps("tessellation_shader")) {
    all->features.shaderTessellationAndGeometryPointSize |=
        all->features.geometryShader | all->features.tessellationShader;
  }
}

void request(const Offer& offer, DeviceRequest& request) {
  // It is hidden, but DXVK and vkd3d make such queries without asking.
  request.set("pipelineStatisticsQuery", offer.driver().features.pipelineStatisticsQuery);
  // Kernels read push constants from a buffer.
  if (request.has("storagePushConstant16")) request.set("storageBuffer16BitAccess", true);
  if (request.has("storagePushConstant8")) request.set("storageBuffer8BitAccess", true);
  if (!offer.driver().has(VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME)) return;
  request.enable(VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME);
  request.set("shaderOutputLayer", true);
  request.set("shaderOutputViewportIndex", true);
}

void attach(Device& device, const VkDeviceCreateInfo&) {
  Heaps& heaps = device.services.get<Heaps>(device);
  device.service<Synchronization>().beforeSubmit.emplace_back([&heaps] { heaps.report(); });
  ReportAfter<&DeviceDispatch::QueueWaitIdle>::install(device);
  ReportAfter<&DeviceDispatch::DeviceWaitIdle>::install(device);
  ReportAfter<&DeviceDispatch::WaitForFences>::install(device);

  // Kernels reach by address what the fixed stages would read and write.
  addBufferUsage(device,
                 VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                     VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                     VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT |
                     VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |
                     VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT,
                 VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
  keepBufferSizes(device);

  std::set<VkQueryType>& counted = device.service<Queries>().types;
  counted.insert(
      {VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT, VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT});
  if (!device.service<Pipelines>().target.writesLayers) {
    counted.insert(VK_QUERY_TYPE_OCCLUSION);  // Each layer's samples are counted apart.
    keepLayeredViews(device);
  }

  addPipelineStep(device, kPrepassStep);
  device.onBegin.emplace_back([](CommandBuffer& buffer, VkCommandBufferBeginInfo& info) {
    buffer.holder = std::make_unique<PrepassHolder>(buffer, info);
  });
}

}  // namespace

extern const Implementation kPrepass{advertise, request, attach};

}  // namespace underpass::layer
