#include "tools/replay/replay_device.h"

#include <algorithm>

#include "common/dump/schema.h"
#include "common/vk/handle.h"
#include "tools/replay/features.h"
#include "tools/replay/messages.h"

namespace underpass::tools::replay {

ReplayDevice::ReplayDevice(Gpu gpu, VkDeviceCreateInfo info,
                           const std::vector<std::string>& extensions, bool dropMissing)
    : gpu_(std::move(gpu)) {
  const std::vector<std::string> offered = gpu_.extensions();
  std::vector<const char*> enabled;
  std::string missing;
  for (const std::string& name : extensions) {
    if (std::ranges::count(offered, name)) {
      enabled.push_back(name.c_str());
    } else {
      missing += "\n  extension " + printableName(name);
    }
  }
  for (const std::string& name : dropMissingFeatures(gpu_, info)) missing += "\n  feature " + name;
  if (!missing.empty()) {
    const std::string text = gpu_.identity().name + " lacks what the application had enabled";
    if (!dropMissing) throw Failure(text + "; --drop-missing tries without:" + missing);
    warn(text + ", so the pipeline may not be valid:" + missing);
  }

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  info.queueCreateInfoCount = 1;
  info.pQueueCreateInfos = &queue;
  info.enabledExtensionCount = static_cast<uint32_t>(enabled.size());
  info.ppEnabledExtensionNames = enabled.data();
  check(vkCreateDevice(gpu_.handle(), &info, nullptr, &handle_), "vkCreateDevice");
}

ReplayDevice::~ReplayDevice() {
  destroyObjects();
  vkDestroyDevice(handle_, nullptr);
}

// An extension's name is only found if it is enabled, whereas a core one may be found too early.
PFN_vkVoidFunction ReplayDevice::findCommand(const std::string& name) const {
  for (const std::string& spelling : {name + "KHR", name}) {
    if (const auto command = vkGetDeviceProcAddr(handle_, spelling.c_str())) return command;
  }
  throw Failure("the device has no " + name);
}

template <class Info, class Object>
Object ReplayDevice::create(const std::string& createName, const std::string& destroyName,
                            const void* info) {
  using Create = VkResult(VKAPI_PTR*)(VkDevice, const Info*, const VkAllocationCallbacks*, Object*);
  using Destroy = void(VKAPI_PTR*)(VkDevice, Object, const VkAllocationCallbacks*);
  const auto make = reinterpret_cast<Create>(findCommand(createName));
  const auto destroy = reinterpret_cast<Destroy>(findCommand(destroyName));
  Object object = VK_NULL_HANDLE;
  check(make(handle_, static_cast<const Info*>(info), nullptr, &object), createName);
  destructions_.emplace_back([=, this] { destroy(handle_, object, nullptr); });
  return object;
}

uint64_t ReplayDevice::createObject(VkStructureType type, const void* info) {
#define CREATE(Object, version)                                                               \
  handleBits(create<Vk##Object##CreateInfo##version, Vk##Object>("vkCreate" #Object #version, \
                                                                 "vkDestroy" #Object, info))
  switch (type) {
    case VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO:
      return CREATE(SamplerYcbcrConversion, );
    case VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO: return CREATE(Sampler, );
    case VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO: return CREATE(DescriptorSetLayout, );
    case VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO: return CREATE(PipelineLayout, );
    case VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO: return CREATE(RenderPass, );
    case VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2: return CREATE(RenderPass, 2);
    default: throw std::logic_error("an object of the schema cannot be created");
  }
#undef CREATE
}

VkShaderModule ReplayDevice::createModule(std::span<const uint32_t> code) {
  const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = code.size_bytes(),
                                      .pCode = code.data()};
  return create<VkShaderModuleCreateInfo, VkShaderModule>("vkCreateShaderModule",
                                                          "vkDestroyShaderModule", &info);
}

void ReplayDevice::destroyObjects() {
  for (; !destructions_.empty(); destructions_.pop_back()) destructions_.back()();
}

void ReplayDevice::createPipeline(const VkGraphicsPipelineCreateInfo& info) {
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateGraphicsPipelines(handle_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "vkCreateGraphicsPipelines");
  vkDestroyPipeline(handle_, pipeline, nullptr);
}

void ReplayDevice::createPipeline(const VkComputePipelineCreateInfo& info) {
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateComputePipelines(handle_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "vkCreateComputePipelines");
  vkDestroyPipeline(handle_, pipeline, nullptr);
}

void ReplayDevice::createShader(const VkShaderCreateInfoEXT& info) {
  const auto make = reinterpret_cast<PFN_vkCreateShadersEXT>(findCommand("vkCreateShadersEXT"));
  const auto destroy = reinterpret_cast<PFN_vkDestroyShaderEXT>(findCommand("vkDestroyShaderEXT"));
  VkShaderEXT shader = VK_NULL_HANDLE;
  check(make(handle_, 1, &info, nullptr, &shader), "vkCreateShadersEXT");
  destroy(handle_, shader, nullptr);
}

}  // namespace underpass::tools::replay
