#include "layer/core/implementation.h"
#include "layer/services/descriptors/table_layouts.h"
#include "layer/services/descriptors/table_updates.h"
#include "layer/services/pipelines/pipelines.h"

namespace underpass::layer {
namespace {

using Behaviours = VkPipelineRobustnessCreateInfo;
constexpr auto kDefault = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT;
constexpr auto kPlain = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS;
constexpr auto kExact = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2;
constexpr auto kExactImages = VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_ROBUST_IMAGE_ACCESS_2;

struct Emulated {
  explicit Emulated(const Offer& offer)
      : buffers(offer.uses("robust_buffer_access2")),
        images(offer.uses("robust_image_access2")),
        nulls(offer.uses("null_descriptor")),
        buffersByDefault(offer.isEnabled("robust_buffer_access2")),
        imagesByDefault(offer.isEnabled("robust_image_access2")) {}

  bool buffers, images, nulls, buffersByDefault, imagesByDefault;
};

passes::RangeChecks checksOf(const Emulated& emulated, const void* stage, const void* pipeline) {
  const auto* found =
      find<Behaviours>(stage) ? find<Behaviours>(stage) : find<Behaviours>(pipeline);
  const Behaviours given = found ? *found : Behaviours{};
  auto isExact = [&](VkPipelineRobustnessBufferBehavior it) {
    return emulated.buffers && (it == kDefault ? emulated.buffersByDefault : it == kExact);
  };
  const bool isDefault = given.images == VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_DEVICE_DEFAULT;
  return {isExact(given.uniformBuffers), isExact(given.storageBuffers),
          emulated.images && (isDefault ? emulated.imagesByDefault : given.images == kExactImages),
          isExact(given.vertexInputs)};
}

void describeStages(const Device& device, VkPipelineLayout handle, const void* chain,
                    std::span<const ShaderStage> stages, LoweringRequest& request) {
  const Emulated& emulated = device.service<Emulated>();
  passes::Robustness& robustness = request.state.robustness;
  robustness.hasNullDescriptors = emulated.nulls;
  const auto layout = device.objects.find<PipelineLayout>(handle);
  for (size_t i = 0; layout && i < layout->sets.size(); ++i) {
    if (!layout->sets[i] || !layout->sets[i]->table) continue;
    robustness.tables.resize(i);
    robustness.tables.push_back(layout->sets[i]->table);
  }
  for (const passes::Shader& shader : request.shaders) {
    const auto stage =
        std::ranges::find(stages, stageBit(shader.stage), [](auto& it) { return it.info.stage; });
    robustness.checks[passes::Robustness::indexOf(shader.stage)] =
        checksOf(emulated, stage->info.pNext, chain);
  }
  request.needsLowering |= !robustness.tables.empty() || robustness.checks[0].vertexInputs;
}

// The checks count on the driver's plain robustness. Returns whether it changed the chain.
bool askForPlain(const Device& device, Copier& copier, const void*& chain) {
  const auto* given = find<Behaviours>(chain);
  if (!given) return false;
  const Emulated& emulated = device.service<Emulated>();
  Behaviours own = *given;
  for (auto* it : {&own.uniformBuffers, &own.storageBuffers, &own.vertexInputs}) {
    if (*it == kExact && emulated.buffers) *it = kPlain;
  }
  if (own.images == kExactImages && emulated.images) {
    own.images = VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_DISABLED;
  }
  auto valuesOf = [](const Behaviours& it) {
    return std::tie(it.uniformBuffers, it.storageBuffers, it.vertexInputs, it.images);
  };
  if (valuesOf(own) == valuesOf(*given)) return false;
  Behaviours& copy = *copier.edit<Behaviours>(chain);
  own.pNext = copy.pNext;
  copy = own;
  return true;
}

void describe(const Device& device, const GraphicsState& state, LoweringRequest& request) {
  describeStages(device, state.info().layout, state.info().pNext, state.stages, request);
}

void edit(PipelineBuild& build) {
  GraphicsState& state = build.state;
  const void* chain = state.info().pNext;
  if (askForPlain(build.device, *state.copier, chain)) state.edit().pNext = chain;
  for (ShaderStage& stage : state.stages) {
    state.isEdited |= askForPlain(build.device, *state.copier, stage.info.pNext);
  }
}

void prepareCompute(const Device& device, Copier& copier, VkComputePipelineCreateInfo& info,
                    LoweringRequest& request) {
  const ShaderStage stage{info.stage};
  describeStages(device, info.layout, info.pNext, {&stage, 1}, request);
  askForPlain(device, copier, info.pNext);
  askForPlain(device, copier, info.stage.pNext);
}

void advertise(const Offer& offer, void* answer) {
  reserveForTables(offer.driver(), answer);
  auto* it = find<VkPhysicalDeviceRobustness2PropertiesEXT>(answer);
  if (it && (offer.uses("robust_buffer_access2") || !offer.holds("robust_buffer_access2"))) {
    it->robustStorageBufferAccessSizeAlignment = it->robustUniformBufferAccessSizeAlignment = 1;
  }
}

void attach(Device& device, const VkDeviceCreateInfo&) {
  device.services.get<Emulated>(device.offer);
  keepTables(device);
  addPipelineStep(device, {.describe = describe, .edit = edit, .prepareCompute = prepareCompute});
}

}  // namespace

extern const Implementation kRobustDescriptors{.advertise = advertise, .attach = attach};

}  // namespace underpass::layer
