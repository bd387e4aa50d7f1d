#pragma once

#include "layer/capabilities.h"
#include "layer/draw/command_table.h"
#include "layer/log.h"
#include "layer/state/object_table.h"
#include "layer/state/shader_code.h"

namespace underpass::layer {

struct ShaderModule {
  std::shared_ptr<const ShaderCode> code;
  std::string debugName;
};

struct Device {
  Device(const Settings& instanceSettings, const Log& instanceLog, const Capabilities& enabled)
      : settings(instanceSettings),
        log(instanceLog),
        capabilities(enabled),
        target(enabled.target()) {}

  // When hooks are active.
  bool rewritesShaders() const { return capabilities.rewritesShaders(); }
  bool feedsDraws() const { return capabilities.feedsDraws(); }
  bool readsIndirectBuffers() const { return target.emulateDrawParameters; }
  bool hasPlanesExtension() const { return capabilities.hasPlanesExtension(); }

  bool hasVersion(uint32_t version) const { return capabilities.driver().usableVersion >= version; }

  const Settings& settings;
  const Log& log;
  const Capabilities capabilities;
  const passes::Target target;
  VkDevice handle = VK_NULL_HANDLE;
  PFN_vkGetDeviceProcAddr nextProcAddr = nullptr;
  DeviceDispatch next{};

  ObjectTable<VkShaderModule, const ShaderModule> shaderModules;
  ObjectTable<VkPipeline, const FedPipeline> fedPipelines;
  ScratchPool scratch{*this};
  CommandTable commandBuffers;  // Empty unless it feeds draws.
  FirstTime isFirstWarning;
};

}  // namespace underpass::layer
