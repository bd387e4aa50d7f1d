#include "layer/core/device_request.h"
#include "layer/core/hook.h"
#include "layer/services/held_passes/pass_holder.h"
#include "layer/services/prepass/neutral_pipeline.h"
#include "layer/services/prepass/run_script.h"
#include "layer/services/prepass/sweep.h"
#include "layer/services/programs/draw_encoder.h"
#include "layer/services/queries/spare_queries.h"

namespace underpass::layer {
namespace {

struct Prepass {
  // Passes on different queues run at the same time, so each queue has its own.
  Heap& heapOf(const Device& device, VkQueue queue) const {
    return *heaps.get(hasSeveralQueues ? queue : VK_NULL_HANDLE,
                      [&] { return std::make_unique<Heap>(device); });
  }

  bool hasSeveralQueues = false;  // With graphics.
  OnceMap<VkQueue, std::unique_ptr<Heap>> heaps;
};

class PrepassHolder : public PassHolder {
 public:
  PrepassHolder(CommandBuffer& buffer, VkCommandBufferBeginInfo& info)
      : PassHolder(buffer, info),
        inheritsStatistics_(buffer.isSecondary && info.pInheritanceInfo->pipelineStatistics != 0) {}

 private:
  bool withholds(const Command& command) override {
    if (kindOf(command).keyOf) return false;
    const auto* execute = command.tryAs<cmd::ExecuteCommands>();
    return execute ? executesCutBuffers(*execute) : OpenQueries::of(buffer_).take(command);
  }

  bool bringsWork(const Command& command) const override {
    const Device& device = buffer_.device;
    if (kindOf(command).isDraw) {
      return device.service<Programs>().areGated[static_cast<size_t>(command.id)] ||
             (isCounted(command) && buffer_.encoder);
    }
    if (command.id == cmd::BeginTransformFeedbackEXT::kId) return emulatesCapture(device);
    return beginsQueryOfKernels(device, command);
  }

  // The layer's own work must be neither counted nor predicated.
  template <class Work>
  void outsideScopes(Work work) {
    const Command* predicate = buffer_.state().predicate;
    OpenQueries::of(buffer_).pause();
    if (predicate) buffer_.device.driver.CmdEndConditionalRenderingEXT(buffer_.handle);
    work();
    if (predicate) buffer_.play(*predicate);
    OpenQueries::of(buffer_).resume();
  }

  // Only a primary can be submitted, so it takes over the cuts of its secondaries.
  bool executesCutBuffers(const cmd::ExecuteCommands& command) {
    const std::span secondaries(command.pCommandBuffers, command.commandBufferCount);
    auto isCut = [](VkCommandBuffer it) { return !cutsOf(commandBufferOf(it)).empty(); };
    if (std::ranges::none_of(secondaries, isCut)) return false;
    auto execute = [&](VkCommandBuffer it) {
      buffer_.device.driver.CmdExecuteCommands(buffer_.handle, 1, &it);
    };
    for (VkCommandBuffer secondary : secondaries) {
      execute(secondary);
      for (const Cut& cut : cutsOf(commandBufferOf(secondary))) {
        outsideScopes([&] {
          recordAtSubmission(buffer_, [work = cut.work, open = OpenQueries::of(buffer_).all(),
                                       predicate = buffer_.state().predicate](LateRecording& late) {
            Inherited& all = late.inherited;
            all.queries.insert(all.queries.end(), open.begin(), open.end());
            if (predicate) all.predicate = predicate;
            work(late);
          });
        });
        execute(cut.rest);
      }
    }
    DrawEncoder::of(buffer_).reset();
    return true;
  }

  bool mustBeLate(const Script& script) const {
    const Prepass& prepass = buffer_.device.service<Prepass>();
    if (script.needsHost || mustRecordKernelsLate(buffer_)) return true;
    return !script.stored.empty() &&
           (prepass.hasSeveralQueues || inheritsStatistics_ ||
            isVeryLong(script, prepass.heapOf(buffer_.device, VK_NULL_HANDLE)));
  }

  void playPass(const Command& begin) override {
    Script script = sweepPass(buffer_, begin, inheritsStatistics_);
    if (script.stretches.empty()) {
      for (const Step& step : script.steps) buffer_.play(*step.command);
      return;
    }
    const Device& device = buffer_.device;
    outsideScopes([&] {
      if (!mustBeLate(script)) {
        return runScript(buffer_, script, device.service<Prepass>().heapOf(device, VK_NULL_HANDLE),
                         nullptr);
      }
      recordAtSubmission(
          buffer_,
          [&device, kept = std::make_shared<const Script>(std::move(script))](LateRecording& late) {
            runScript(late.buffer(), *kept, device.service<Prepass>().heapOf(device, late.queue()),
                      &late);
          });
    });
  }

  const bool inheritsStatistics_;
};

void request(const Offer& offer, DeviceRequest& request) {
  // Kernels read push constants from a buffer.
  if (request.has("storagePushConstant16")) request.set("storageBuffer16BitAccess", true);
  if (request.has("storagePushConstant8")) request.set("storageBuffer8BitAccess", true);
  if (!offer.driver().has(VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME)) return;
  request.enable(VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME);
  request.set("shaderOutputLayer", true);
  request.set("shaderOutputViewportIndex", true);
}

void attach(Device& device, const VkDeviceCreateInfo& info) {
  const DriverFacts& driver = device.offer.driver();
  uint32_t queues = 0;
  for (const auto& it : std::span(info.pQueueCreateInfos, info.queueCreateInfoCount)) {
    const VkQueueFlags flags = driver.queueFamilies.at(it.queueFamilyIndex).queueFlags;
    if (flags & VK_QUEUE_GRAPHICS_BIT) queues += it.queueCount;
  }
  device.services.get<Prepass>().hasSeveralQueues = queues > 1;

  // Shaders reach by address what the fixed stages would read and write, and the host may need a
  // copy.
  constexpr VkFlags kDecidesSize = VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                                   VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                                   VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT;
  addBufferUsage(device, kDecidesSize, VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
  addBufferUsage(device,
                 VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                     VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                     VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |
                     VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT,
                 VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
  keepBufferSizes(device);
  keepFramebuffers(device);
  keepNeutralPipeline(device);
  const passes::Target& target = device.service<Pipelines>().target;
  if (!target.writesLayers) keepLayeredViews(device);
  device.stageMasks.resumesPasses = true;
  device.stageMasks.fetchesInShaders = target.fusesStages && device.offer.uses("emulated_draws");
  redirectCommands(device);

  addPipelineStep(device, kPrepassStep);
  device.onBegin.emplace_back([](CommandBuffer& buffer, VkCommandBufferBeginInfo& info) {
    buffer.holder = std::make_unique<PrepassHolder>(buffer, info);
  });
}

}  // namespace

extern const Implementation kPrepass{.request = request, .attach = attach};

}  // namespace underpass::layer
