#pragma once

#include "layer/debug/pipeline_record.h"
#include "layer/debug/replace_folder.h"
#include "layer/debug/unmet_requests.h"
#include "layer/draw/command_table.h"
#include "layer/parts/lifetimes.h"
#include "layer/recipe/recipes.h"
#include "layer/state/instance.h"
#include "layer/state/object_table.h"
#include "layer/state/shader_code.h"
#include "passes/pipeline/lowering_cache.h"

namespace underpass::layer {

namespace stages {
struct Stages;
}
struct Library;
class ShaderObject;

struct ShaderModule {
  std::shared_ptr<const ShaderCode> code;
  std::string debugName;
};

struct Device {
  Device(const Instance& instance, const Capabilities& enabled)
      : settings(instance.settings),
        log(instance.log),
        applicationName(instance.applicationName),
        dump(instance.dump ? &*instance.dump : nullptr),
        replacements(settings.replaceFolder, log),
        capabilities(enabled),
        target(enabled.target()) {}

  // When hooks are active.
  bool rewritesShaders() const { return capabilities.rewritesShaders(); }
  bool feedsDraws() const { return capabilities.feedsDraws(); }
  bool readsIndirectBuffers() const { return capabilities.lowers(kDrawParameters); }
  bool hasPlanesExtension() const { return capabilities.hasPlanesExtension(); }
  bool dumps() const { return dump != nullptr; }
  bool followsShaderObjects() const { return usesShaderObjects; }
  bool followsSampleLocations() const { return usesShaderObjects && usesSampleLocations; }
  bool followsObjects() const {
    return dumps() || usesLibraries || usesShaderObjects || target.holdsPasses;
  }
  bool followsCommands() const { return feedsDraws() || usesShaderObjects; }

  bool hasVersion(uint32_t version) const { return capabilities.driver().usableVersion >= version; }
  VkDeviceAddress addressOf(VkBuffer buffer) const {
    const VkBufferDeviceAddressInfo query{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                          buffer};
    return (hasVersion(VK_API_VERSION_1_2) ? next.GetBufferDeviceAddress
                                           : next.GetBufferDeviceAddressKHR)(handle, &query);
  }

  const Settings& settings;
  const Log& log;
  const std::string& applicationName;
  const DumpFolder* dump;
  const ReplaceFolder replacements;
  const UnmetRequests unmet{*this};
  const Capabilities capabilities;
  const passes::Target target;  // What every pipeline gets. Chosen ones may get more.
  VkDevice handle = VK_NULL_HANDLE;
  PFN_vkGetDeviceProcAddr nextProcAddr = nullptr;
  DeviceDispatch next{};
  // These are enabled, and shaders are rewritten.
  bool usesLibraries = false;
  bool usesShaderObjects = false;
  bool usesSampleLocations = false;
  bool usesLooseCoverage = false;  // Coarse shading or conservative rasterization.

  ObjectTable<VkShaderModule, const ShaderModule> shaderModules;
  ObjectTable<VkPipeline, const FedPipeline> fedPipelines;
  ObjectTable<VkPipeline, PipelineRecord> records;  // Empty unless it dumps.
  passes::LoweringCache loweringCache;
  Recipes recipes;
  Lifetimes lifetimes;
  ObjectTable<VkPipeline, const Library> libraries;
  ObjectTable<uint64_t, ShaderObject> shaderObjects;
  ScratchPool scratch{*this};
  CommandTable commandBuffers;  // Empty unless it follows commands.
  FirstTime isFirstWarning;
  std::shared_ptr<stages::Stages> stages;  // Null unless it holds passes back.
};

}  // namespace underpass::layer
