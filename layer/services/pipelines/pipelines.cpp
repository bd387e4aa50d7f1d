#include "layer/services/pipelines/pipelines.h"

#include <deque>

#include "layer/core/device_request.h"
#include "layer/core/hook.h"
#include "layer/core/kept_objects.h"
#include "layer/services/pipelines/creation.h"
#include "layer/services/pipelines/pipeline_cache.h"
#include "layer/services/programs/draw_encoder.h"

namespace underpass::layer {
namespace {

passes::Target targetOf(const Offer& offer, const Settings& settings) {
  const DriverFacts& driver = offer.driver();
  VkPhysicalDeviceProperties2 shown{kStructureType<decltype(shown)>, nullptr, driver.properties};
  offer.advertise(&shown);
  const VkPhysicalDeviceLimits& limits = shown.properties.limits;
  std::vector<std::string_view> emulated = featureNames();
  std::erase_if(emulated, [&](std::string_view name) { return !offer.alwaysLowers(name); });
  const bool isMesa = std::string_view(driver.names.driverInfo).starts_with("Mesa ");
  // Seen in Mesa 22.3, and not in 26.2.
  const bool isOldLavapipe = driver.properties.vendorID == VK_VENDOR_ID_MESA &&
                             driver.properties.apiVersion <= VK_MAKE_API_VERSION(0, 1, 3, 230);
  const bool hasLayerExtension = driver.has(VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME);
  const bool writesLayers = hasLayerExtension && !offer.alwaysLowers("viewport_index_layer");
  return {
      .emulated = std::move(emulated),
      .holdsPasses = offer.uses("prepass"),
      // A fused shader uses addresses in the application's own command buffer.
      .fusesStages = settings.fusesStages && driver.has("zero_strides") &&
                     !driver.has("keeps_freed_addresses"),
      .writesLayers = writesLayers,
      .writesViewports = writesLayers && !offer.alwaysLowers("multi_viewport"),
      .hasLayerCapability = !hasLayerExtension && driver.has("shaderOutputLayer"),
      .demote = driver.has("shaderDemoteToHelperInvocation"),
      .interpolateAtSample = driver.has("interpolation_at_samples"),
      .dividesSamplesByCentreW = isOldLavapipe,
      .needsAlignedCullDistances = isOldLavapipe,
      .spellsOutInvariance = offer.uses("prepass") && !isMesa,
      .standardSampleLocations = limits.standardSampleLocations == VK_TRUE,
      .maxInputComponents = {0, limits.maxTessellationControlPerVertexInputComponents,
                             limits.maxTessellationEvaluationInputComponents,
                             limits.maxGeometryInputComponents, limits.maxFragmentInputComponents},
      .maxOutputComponents = {limits.maxVertexOutputComponents,
                              limits.maxTessellationControlPerVertexOutputComponents,
                              limits.maxTessellationEvaluationOutputComponents,
                              limits.maxGeometryOutputComponents, 0},
      .maxGeometryTotalComponents = limits.maxGeometryTotalOutputComponents,
      .maxVertexAttributes = limits.maxVertexInputAttributes,
  };
}

// An error comes before VK_PIPELINE_COMPILE_REQUIRED, and that before success.
VkResult worse(VkResult a, VkResult b) { return a < VK_SUCCESS || b == VK_SUCCESS ? a : b; }

// The pipelines that are accepted go down in one call. One that is refused stays null, as if the
// driver had failed it. With an observer they go one at a time, so that a crash names one.
template <class Creation, auto Create>
VkResult createPipelines(Device& device, VkPipelineCache cache, uint32_t count,
                         const typename Creation::Info* infos,
                         const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  std::fill_n(pipelines, count, VK_NULL_HANDLE);
  std::deque<Creation> batch;
  std::vector<typename Creation::Info> accepted;
  std::vector<uint32_t> places;  // Of those among `infos`.
  VkResult worst = VK_SUCCESS;
  auto send = [&] {
    if (accepted.empty()) return VK_SUCCESS;
    std::vector<VkPipeline> created(accepted.size());
    const VkResult result =
        (device.driver.*Create)(device.handle, cache, static_cast<uint32_t>(accepted.size()),
                                accepted.data(), allocator, created.data());
    for (size_t i = 0; i < created.size(); ++i) pipelines[places[i]] = created[i];
    for (size_t i = 0; i < created.size(); ++i) batch[i].finish(created[i], result);
    batch.clear();
    accepted.clear();
    places.clear();
    return result;
  };
  for (uint32_t i = 0; i < count; ++i) {
    const VkFlags64 flags = pipelineFlags(infos[i].flags, infos[i].pNext);
    const auto base = static_cast<uint32_t>(infos[i].basePipelineIndex);
    const bool derives = (flags & VK_PIPELINE_CREATE_DERIVATIVE_BIT) && base < i;
    const auto place = derives ? std::ranges::lower_bound(places, base) : places.end();
    const bool hasBaseInBatch = place != places.end() && *place == base;
    VkResult result = worst;
    if (!derives || hasBaseInBatch || pipelines[base] != VK_NULL_HANDLE) {
      result = shielded([&] { return batch.emplace_back(device, cache, infos[i]).prepare(); });
      if (result != VK_SUCCESS && batch.size() > accepted.size()) batch.pop_back();
    }
    if (result == VK_SUCCESS) {
      auto& info = accepted.emplace_back(batch.back().info());
      if (derives) info.basePipelineIndex = hasBaseInBatch ? place - places.begin() : -1;
      if (derives) info.basePipelineHandle = pipelines[base];
      places.push_back(i);
      if (device.service<Pipelines>().observer) result = send();
    }
    worst = worse(worst, result);
    if (result != VK_SUCCESS && (flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT)) break;
  }
  return worse(worst, send());
}

VkResult setName(Device& device, const VkDebugUtilsObjectNameInfoEXT* info) {
  const char* name = info->pObjectName ? info->pObjectName : "";
  const std::shared_ptr<Object> object = device.objects.find(info->objectType, info->objectHandle);
  if (auto* pipeline = dynamic_cast<PipelineRecord*>(object.get())) {
    pipeline->observation->setName(name);
  } else if (auto* shader = dynamic_cast<ShaderRecord*>(object.get())) {
    shader->setModule(std::make_shared<ShaderModule>(ShaderModule{shader->module()->code, name}));
  }
  return device.driver.SetDebugUtilsObjectNameEXT(device.handle, info);
}

void advertise(const Offer&, void* answer) {
  if (auto* objects = find<VkPhysicalDeviceShaderObjectPropertiesEXT>(answer)) {
    std::memcpy(objects->shaderBinaryUUID, kShaderBinaryId, VK_UUID_SIZE);
    objects->shaderBinaryVersion = kShaderBinaryVersion;
  }
}

void attach(Device& device, const VkDeviceCreateInfo& info) {
  using Table = DeviceDispatch;
  Pipelines& pipelines = device.services.get<Pipelines>(device);
  pipelines.hasLibraries = enables(info, VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME);
  keepRenderPasses(device);  // They tell which of a pipeline's pointers are ignored.
  if (pipelines.hasLibraries) keepLayouts(device);
  hookShaderModules(device);
  hook<&Table::CreateGraphicsPipelines,
       createPipelines<GraphicsCreation, &Table::CreateGraphicsPipelines>>(device);
  hook<&Table::CreateComputePipelines,
       createPipelines<ComputeCreation, &Table::CreateComputePipelines>>(device);
  hookDestruction<&Table::DestroyPipeline, Pipeline>(device);
  hook<&Table::SetDebugUtilsObjectNameEXT, setName>(device);
}

}  // namespace

extern const Implementation kPipelines{.advertise = advertise, .attach = attach};

Pipelines::Pipelines(const Device& device)
    : log(device.log),
      target(targetOf(device.offer, device.settings)),
      replacements(device.settings.replaceFolder, log),
      unobserved(std::make_shared<Observation>()),
      unmet(device.settings, replacements) {}

void addPipelineStep(Device& device, const PipelineStep& step) {
  device.service<Pipelines>().steps.push_back(step);
  if (!step.vary) return;
  keepLayouts(device);
  keepPipelineCaches(device);
}

void PipelineBuild::edit() {
  variant.storage = state.copier;
  try {
    for (const PipelineStep& step : device.service<Pipelines>().steps) {
      if (step.edit && !plan.refusal) step.edit(*this);
    }
  } catch (const ir::Error& error) {
    plan.refusal = error;
  }
}

std::shared_ptr<Program> makeProgram(const Device& device, const GraphicsState& state,
                                     const PipelinePlan& plan, Variant own,
                                     const Observation& observation) {
  auto program = std::make_shared<Program>();
  program->observer = observation.observeDraws();
  for (const PipelineStep& step : device.service<Pipelines>().steps) {
    if (step.vary) step.vary(state, plan, *program);
  }
  if (program->rules.empty() && own.steps.empty() && own.stages.empty() && !program->observer)
    return nullptr;
  program->fixed = state.fixed;
  program->hasDynamicStrides = state.isDynamic(VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE);
  program->own = std::move(own);
  program->own.storage = state.copier;
  if (program->own.stages.empty()) device.service<Programs>().hasPipelines = true;
  return program;
}

}  // namespace underpass::layer
