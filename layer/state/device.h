#pragma once

#include "layer/capabilities.h"
#include "layer/log.h"
#include "layer/state/object_table.h"
#include "layer/state/shader_code.h"
#include "layer/vulkan/dispatch.h"

namespace underpass::layer {

struct Device {
  Device(const Log& instanceLog, const Capabilities& physicalDevice)
      : log(instanceLog), capabilities(physicalDevice), target(physicalDevice.target()) {}

  bool rewritesShaders() const { return capabilities.emulatesAnything(); }

  const Log& log;
  const Capabilities& capabilities;
  const passes::Target target;
  VkDevice handle = VK_NULL_HANDLE;
  PFN_vkGetDeviceProcAddr nextProcAddr = nullptr;
  DeviceDispatch next{};

  ObjectTable<VkShaderModule, const ShaderCode> shaderModules;
  FirstTime isFirstWarning;
};

}  // namespace underpass::layer
