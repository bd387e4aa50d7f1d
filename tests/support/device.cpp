#include "tests/support/device.h"

#include <underpass/clip_planes.h>

#include <cstring>
#include <list>
#include <stdexcept>
#include <utility>

namespace underpass::test {
namespace {

std::list<std::pair<Stack, Device>> sharedDevices;

// Leaves device addresses off, so that the layer has to enable them.
VkDevice createForStages(const Instance& instance, const Stack& stack) {
  std::vector<const char*> extensions;
  VkPhysicalDeviceVulkan11Features core11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features core12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                          &core11};
  VkPhysicalDeviceVulkan13Features core13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                          &core12};
  VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &core13};
  const auto enable = [&](const char* extension) {
    const bool offered = instance.offers(extension);
    if (offered) extensions.push_back(extension);
    return offered;
  };
  const auto link = [&](const char* extension, auto& features) {
    if (enable(extension)) features.pNext = std::exchange(all.pNext, &features);
  };
  enable(VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME);
  enable(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME);
  VkPhysicalDeviceTransformFeedbackFeaturesEXT capture{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT};
  link(VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME, capture);
  VkPhysicalDevicePrimitivesGeneratedQueryFeaturesEXT generated{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRIMITIVES_GENERATED_QUERY_FEATURES_EXT};
  link(VK_EXT_PRIMITIVES_GENERATED_QUERY_EXTENSION_NAME, generated);
  VkPhysicalDeviceConditionalRenderingFeaturesEXT conditions{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT};
  link(VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME, conditions);
  VkPhysicalDeviceMultiDrawFeaturesEXT multiDraw{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTI_DRAW_FEATURES_EXT};
  link(VK_EXT_MULTI_DRAW_EXTENSION_NAME, multiDraw);
  VkPhysicalDeviceIndexTypeUint8FeaturesEXT bytes{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_INDEX_TYPE_UINT8_FEATURES_EXT};
  link(VK_EXT_INDEX_TYPE_UINT8_EXTENSION_NAME, bytes);
  VkPhysicalDevicePrimitiveTopologyListRestartFeaturesEXT listRestart{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRIMITIVE_TOPOLOGY_LIST_RESTART_FEATURES_EXT};
  link(VK_EXT_PRIMITIVE_TOPOLOGY_LIST_RESTART_EXTENSION_NAME, listRestart);
  VkPhysicalDeviceProvokingVertexFeaturesEXT provoking{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROVOKING_VERTEX_FEATURES_EXT};
  link(VK_EXT_PROVOKING_VERTEX_EXTENSION_NAME, provoking);
  VkPhysicalDeviceVertexAttributeDivisorFeaturesEXT divisors{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_FEATURES_EXT};
  link(VK_EXT_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME, divisors);
  VkPhysicalDeviceVertexInputDynamicStateFeaturesEXT vertexInput{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_INPUT_DYNAMIC_STATE_FEATURES_EXT};
  link(VK_EXT_VERTEX_INPUT_DYNAMIC_STATE_EXTENSION_NAME, vertexInput);
  VkPhysicalDeviceExtendedDynamicState2FeaturesEXT controlPoints{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_2_FEATURES_EXT};
  link(VK_EXT_EXTENDED_DYNAMIC_STATE_2_EXTENSION_NAME, controlPoints);
  VkPhysicalDeviceExtendedDynamicState3FeaturesEXT dynamic{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT};
  link(VK_EXT_EXTENDED_DYNAMIC_STATE_3_EXTENSION_NAME, dynamic);
  VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT};
  link(VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME, libraries);
  VkPhysicalDeviceMultisampledRenderToSingleSampledFeaturesEXT resolves{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_FEATURES_EXT};
  link(VK_EXT_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_EXTENSION_NAME, resolves);
  VkPhysicalDeviceMutableDescriptorTypeFeaturesEXT mutables{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MUTABLE_DESCRIPTOR_TYPE_FEATURES_EXT};
  link(VK_EXT_MUTABLE_DESCRIPTOR_TYPE_EXTENSION_NAME, mutables);
  VkPhysicalDeviceLineRasterizationFeaturesEXT lines{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_LINE_RASTERIZATION_FEATURES_EXT};
  link(VK_EXT_LINE_RASTERIZATION_EXTENSION_NAME, lines);
  VkPhysicalDeviceDepthClipControlFeaturesEXT negativeDepths{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEPTH_CLIP_CONTROL_FEATURES_EXT};
  link(VK_EXT_DEPTH_CLIP_CONTROL_EXTENSION_NAME, negativeDepths);
  VkPhysicalDeviceDescriptorBufferFeaturesEXT descriptorBuffers{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT};
  if (stack.routes) link(VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME, descriptorBuffers);
  VkPhysicalDeviceRobustness2FeaturesEXT robustness{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT};
  if (stack.robust) link(VK_EXT_ROBUSTNESS_2_EXTENSION_NAME, robustness);
  VkPhysicalDeviceMaintenance5FeaturesKHR sizedIndices{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES_KHR};
  if (stack.robust) link(VK_KHR_MAINTENANCE_5_EXTENSION_NAME, sizedIndices);
  VkPhysicalDeviceMaintenance6FeaturesKHR nullIndices{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_6_FEATURES_KHR};
  if (stack.robust) link(VK_KHR_MAINTENANCE_6_EXTENSION_NAME, nullIndices);
  VkPhysicalDevicePipelineRobustnessFeaturesEXT byPipeline{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_ROBUSTNESS_FEATURES_EXT};
  if (stack.robustPipelines) link(VK_EXT_PIPELINE_ROBUSTNESS_EXTENSION_NAME, byPipeline);

  vkGetPhysicalDeviceFeatures2(instance.gpu(), &all);
  core13.robustImageAccess = VK_FALSE;
  core13.descriptorBindingInlineUniformBlockUpdateAfterBind &= VkBool32{!stack.robustPipelines};
  all.features.robustBufferAccess = stack.robust;
  VkPhysicalDeviceVulkan12Properties limits{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &limits};
  vkGetPhysicalDeviceProperties2(instance.gpu(), &properties);
  if ((stack.robust || stack.robustPipelines) && !limits.robustBufferAccessUpdateAfterBind) {
    core12.descriptorBindingUniformBufferUpdateAfterBind = VK_FALSE;
    core12.descriptorBindingStorageBufferUpdateAfterBind = VK_FALSE;
    core12.descriptorBindingUniformTexelBufferUpdateAfterBind = VK_FALSE;
    core12.descriptorBindingStorageTexelBufferUpdateAfterBind = VK_FALSE;
  }
  all.features.shaderInt64 = VK_FALSE;
  if (core12.shaderOutputLayer && core12.shaderOutputViewportIndex) {
    enable(VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME);
  }
  core12.bufferDeviceAddress = stack.routes;
  core12.bufferDeviceAddressCaptureReplay = VK_FALSE;
  core12.bufferDeviceAddressMultiDevice = VK_FALSE;
  core12.vulkanMemoryModel &= VkBool32{stack.memoryModel};
  core12.vulkanMemoryModelDeviceScope = VK_FALSE;
  core12.vulkanMemoryModelAvailabilityVisibilityChains = VK_FALSE;
  VkDevice device{};
  UNDERPASS_CHECK(instance.createDevice(nullptr, &all, extensions, &device));
  return device;
}

}  // namespace

Device::Device(const Stack& stack, const InstanceOptions& options) : instance_(stack, options) {
  if (stack.stageFeatures) {
    handle_ = createForStages(instance_, stack);
    return;
  }
  VkPhysicalDeviceFeatures features = instance_.features();
  features.robustBufferAccess = VK_FALSE;
  features.sampleRateShading = stack.shadingFeatures;

  std::vector<const char*> extensions;
  void* chain = nullptr;
  const auto enable = [&](const char* extension, auto& extensionFeatures) {
    if (stack.apiVersion < VK_API_VERSION_1_3 || !instance_.offers(extension)) return;
    extensions.push_back(extension);
    extensionFeatures.pNext = chain;
    chain = &extensionFeatures;
  };
  VkPhysicalDeviceTransformFeedbackFeaturesEXT capture{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT,
      .transformFeedback = VK_TRUE};
  enable(VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME, capture);
  VkPhysicalDeviceExtendedDynamicState3FeaturesEXT dynamic{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT,
      .extendedDynamicState3RasterizationSamples = VK_TRUE};
  if (stack.driver == Driver::Lavapipe) {
    enable(VK_EXT_EXTENDED_DYNAMIC_STATE_3_EXTENSION_NAME, dynamic);
  }
  VkPhysicalDeviceExtendedDynamicState2FeaturesEXT controlPoints{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_2_FEATURES_EXT,
      .extendedDynamicState2PatchControlPoints = features.tessellationShader};
  enable(VK_EXT_EXTENDED_DYNAMIC_STATE_2_EXTENSION_NAME, controlPoints);
  VkPhysicalDeviceVertexInputDynamicStateFeaturesEXT vertexInput{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_INPUT_DYNAMIC_STATE_FEATURES_EXT,
      .vertexInputDynamicState = VK_TRUE};
  enable(VK_EXT_VERTEX_INPUT_DYNAMIC_STATE_EXTENSION_NAME, vertexInput);
  VkPhysicalDeviceMultiDrawFeaturesEXT multiDraw{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTI_DRAW_FEATURES_EXT, .multiDraw = VK_TRUE};
  enable(VK_EXT_MULTI_DRAW_EXTENSION_NAME, multiDraw);
  VkPhysicalDeviceShaderDrawParametersFeatures drawParameters{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_DRAW_PARAMETERS_FEATURES,
      .shaderDrawParameters = VK_TRUE};
  enable(VK_KHR_SHADER_DRAW_PARAMETERS_EXTENSION_NAME, drawParameters);
  if (stack.planesExtension) extensions.push_back(VK_UNDERPASS_CLIP_PLANES_EXTENSION_NAME);
  VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, nullptr, VK_TRUE};
  VkPhysicalDeviceMeshShaderFeaturesEXT meshes{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT, .meshShader = VK_TRUE};
  VkPhysicalDeviceBufferDeviceAddressFeatures addresses{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES, nullptr, VK_TRUE};
  VkPhysicalDeviceDescriptorBufferFeaturesEXT descriptorBuffers{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT, nullptr, VK_TRUE};
  VkPhysicalDeviceMultiviewFeatures views{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_FEATURES,
                                          nullptr, VK_TRUE};
  enable(VK_KHR_MULTIVIEW_EXTENSION_NAME, views);
  if (stack.routes) {
    enable(VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME, libraries);
    enable(VK_EXT_MESH_SHADER_EXTENSION_NAME, meshes);
    enable(VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME, addresses);
    enable(VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME, descriptorBuffers);
    for (const char* name :
         {VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME, VK_EXT_SAMPLE_LOCATIONS_EXTENSION_NAME}) {
      if (instance_.offers(name)) extensions.push_back(name);
    }
  }
#ifdef VK_EXT_descriptor_heap
  VkPhysicalDeviceDescriptorHeapFeaturesEXT heaps{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_HEAP_FEATURES_EXT, nullptr, VK_TRUE};
  if (stack.routes) enable(VK_EXT_DESCRIPTOR_HEAP_EXTENSION_NAME, heaps);
#endif
  VkPhysicalDeviceDeviceGeneratedCommandsFeaturesEXT generated{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEVICE_GENERATED_COMMANDS_FEATURES_EXT, nullptr, VK_TRUE};
  if (stack.routes && !stack.planesExtension) {
    enable(VK_EXT_DEVICE_GENERATED_COMMANDS_EXTENSION_NAME, generated);
  }
  VkPhysicalDeviceShaderObjectFeaturesEXT objects{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT, nullptr, VK_TRUE};
  if (stack.routes) enable(VK_EXT_SHADER_OBJECT_EXTENSION_NAME, objects);
  VkPhysicalDeviceMaintenance5FeaturesKHR inlineModules{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES_KHR,
      .maintenance5 = VK_TRUE};
  enable(VK_KHR_MAINTENANCE_5_EXTENSION_NAME, inlineModules);
  VkPhysicalDeviceVulkan13Features core{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
      .pNext = chain,
      .pipelineCreationCacheControl = VK_TRUE,
      .shaderDemoteToHelperInvocation = stack.shadingFeatures,
      .shaderTerminateInvocation = stack.shadingFeatures,
      .synchronization2 = VK_TRUE,
      .dynamicRendering = VK_TRUE};
  if (stack.apiVersion >= VK_API_VERSION_1_3) chain = &core;

  UNDERPASS_CHECK(instance_.createDevice(&features, chain, extensions, &handle_));
}

Device::~Device() { vkDestroyDevice(handle_, nullptr); }

Device& sharedDevice(const Stack& stack) {
  for (auto& [key, device] : sharedDevices) {
    if (key == stack) return device;
  }
  return sharedDevices.emplace_back(stack, stack).second;
}

void closeSharedDevices() { sharedDevices.clear(); }

void Objects::clear() {
  for (; !cleanups_.empty(); cleanups_.pop_back()) cleanups_.back()();
}

VkShaderModule Objects::module(std::span<const uint32_t> code) {
  return create(vkCreateShaderModule, vkDestroyShaderModule,
                {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                 .codeSize = code.size_bytes(),
                 .pCode = code.data()});
}

VkPipeline Objects::pipeline(const VkGraphicsPipelineCreateInfo& info, VkPipelineCache cache) {
  VkPipeline pipeline{};
  UNDERPASS_CHECK(vkCreateGraphicsPipelines(device(), cache, 1, &info, nullptr, &pipeline));
  return own(pipeline, vkDestroyPipeline);
}

VkPipeline Objects::computePipeline(std::span<const uint32_t> code, VkPipelineLayout layout) {
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module(code),
                .pName = "main"},
      .layout = layout};
  VkPipeline pipeline{};
  UNDERPASS_CHECK(vkCreateComputePipelines(device(), {}, 1, &info, nullptr, &pipeline));
  return own(pipeline, vkDestroyPipeline);
}

VkDeviceMemory Objects::allocate(const VkMemoryRequirements& requirements,
                                 VkMemoryPropertyFlags flags, const void* chain) {
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(device_.instance().gpu(), &memory);
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if ((requirements.memoryTypeBits >> type & 1) &&
        (memory.memoryTypes[type].propertyFlags & flags) == flags) {
      return create(vkAllocateMemory, vkFreeMemory,
                    {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                     .pNext = chain,
                     .allocationSize = requirements.size,
                     .memoryTypeIndex = type});
    }
  }
  throw std::runtime_error("no suitable memory type");
}

Buffer Objects::buffer(size_t size, VkFlags64 usage) {
  VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                          .size = size,
                          .usage = static_cast<VkFlags>(usage)};
  const VkBufferUsageFlags2CreateInfoKHR wider{
      VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR, nullptr, usage};
  if (usage > VK_BUFFER_USAGE_FLAG_BITS_MAX_ENUM) info.pNext = &wider;
  VkBuffer handle = create(vkCreateBuffer, vkDestroyBuffer, info);
  VkMemoryRequirements requirements;
  vkGetBufferMemoryRequirements(device(), handle, &requirements);
  const bool addressed = usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  const VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                        VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  VkDeviceMemory memory = allocate(
      requirements, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
      addressed ? &flags : nullptr);
  UNDERPASS_CHECK(vkBindBufferMemory(device(), handle, memory, 0));
  void* mapped = nullptr;
  UNDERPASS_CHECK(vkMapMemory(device(), memory, 0, VK_WHOLE_SIZE, 0, &mapped));
  std::memset(mapped, 0, size);
  const VkBufferDeviceAddressInfo which{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                        handle};
  return {handle,
          {static_cast<std::byte*>(mapped), size},
          addressed ? vkGetBufferDeviceAddress(device(), &which) : 0};
}

Image Objects::image(VkFormat format, uint32_t size, uint32_t levels, VkSampleCountFlagBits samples,
                     VkImageUsageFlags usage, uint32_t layers) {
  const bool depth = usage & VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
  Image image{.range = {.aspectMask = depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT,
                        .levelCount = levels,
                        .layerCount = layers}};
  if (format == VK_FORMAT_D32_SFLOAT_S8_UINT) image.range.aspectMask |= VK_IMAGE_ASPECT_STENCIL_BIT;
  image.handle =
      create(vkCreateImage, vkDestroyImage,
             {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
              .imageType = VK_IMAGE_TYPE_2D,
              .format = format,
              .extent = {size, size, 1},
              .mipLevels = levels,
              .arrayLayers = layers,
              .samples = samples,
              .usage = usage | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT});
  VkMemoryRequirements requirements;
  vkGetImageMemoryRequirements(device(), image.handle, &requirements);
  UNDERPASS_CHECK(vkBindImageMemory(device(), image.handle, allocate(requirements, 0), 0));
  image.view = create(vkCreateImageView, vkDestroyImageView,
                      {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                       .image = image.handle,
                       .viewType = usage ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
                       .format = format,
                       .subresourceRange = image.range});
  return image;
}

VkCommandBuffer Objects::beginCommands(VkRenderPass continued) {
  const VkCommandBufferAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = create(vkCreateCommandPool, vkDestroyCommandPool,
                            {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO}),
      .level = continued ? VK_COMMAND_BUFFER_LEVEL_SECONDARY : VK_COMMAND_BUFFER_LEVEL_PRIMARY,
      .commandBufferCount = 1};
  VkCommandBuffer commands{};
  UNDERPASS_CHECK(vkAllocateCommandBuffers(device(), &allocation, &commands));
  const VkCommandBufferInheritanceInfo inherited{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, .renderPass = continued};
  const VkCommandBufferBeginInfo begin{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
      .flags = continued ? VkFlags{VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT} : 0,
      .pInheritanceInfo = &inherited};
  UNDERPASS_CHECK(vkBeginCommandBuffer(commands, &begin));
  return commands;
}

void Objects::submit(VkCommandBuffer commands) const {
  VkQueue queue{};
  vkGetDeviceQueue(device(), 0, 0, &queue);
  const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &commands};
  UNDERPASS_CHECK(vkQueueSubmit(queue, 1, &submit, {}));
  UNDERPASS_CHECK(vkQueueWaitIdle(queue));
}

}  // namespace underpass::test
