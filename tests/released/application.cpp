// Usage: application NAME=SHADER,SHADER,... ...
// Creates a pipeline for each argument, from files that end in .vert.spv and the like.
// The stored dump holds these create infos, so they must not change, and no helper makes them.

#include <vulkan/vulkan_core.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <sstream>
#include <vector>

namespace underpass::test {
namespace {

using Stages = std::vector<VkPipelineShaderStageCreateInfo>;

constexpr uint32_t kConstant = 3;
constexpr VkSpecializationMapEntry kEntry{0, 0, sizeof(kConstant)};
constexpr VkSpecializationInfo kSpecialization{1, &kEntry, sizeof(kConstant), &kConstant};

void check(VkResult result) {
  if (result != VK_SUCCESS) throw std::runtime_error("a call gave " + std::to_string(result));
}

class Application {
 public:
  Application() {
    createDevice();
    const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                               VK_SHADER_STAGE_COMPUTE_BIT};
    VkDescriptorSetLayout set =
        create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
               {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1, &binding});
    const VkPushConstantRange range{VK_SHADER_STAGE_FRAGMENT_BIT, 0, 16};
    layout_ =
        create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
               {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set, 1, &range});
    const VkAttachmentDescription attachment{.format = VK_FORMAT_R8G8B8A8_UNORM,
                                             .samples = VK_SAMPLE_COUNT_1_BIT,
                                             .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                             .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    const VkAttachmentReference color{0, VK_IMAGE_LAYOUT_GENERAL};
    const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &color};
    renderPass_ = create(
        vkCreateRenderPass, vkDestroyRenderPass,
        {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 1, &attachment, 1, &subpass});
  }
  Application(const Application&) = delete;

  ~Application() {
    for (; !cleanups_.empty(); cleanups_.pop_back()) cleanups_.back()();
    vkDestroyDevice(device_, nullptr);
    vkDestroyInstance(instance_, nullptr);
  }

  // A pipeline that the layer refuses is part of the dump, and no failure.
  void createPipeline(const std::string& argument) {
    std::istringstream words(argument);
    std::string name;
    std::getline(words, name, '=');
    Stages stages;
    for (std::string file; std::getline(words, file, ',');) stages.push_back(stageOf(file, name));
    VkPipeline pipeline = stages.at(0).stage == VK_SHADER_STAGE_COMPUTE_BIT
                              ? computePipeline(stages)
                              : graphicsPipeline(stages);
    if (pipeline) setName(VK_OBJECT_TYPE_PIPELINE, reinterpret_cast<uint64_t>(pipeline), name);
    vkDestroyPipeline(device_, pipeline, nullptr);
  }

 private:
  void createDevice() {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .pApplicationName = "released",
                                        .apiVersion = VK_API_VERSION_1_3};
    const char* const extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    const VkInstanceCreateInfo instance{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                        .pApplicationInfo = &application,
                                        .enabledExtensionCount = 1,
                                        .ppEnabledExtensionNames = &extension};
    check(vkCreateInstance(&instance, nullptr, &instance_));
    uint32_t count = 1;
    VkPhysicalDevice gpu{};
    check(vkEnumeratePhysicalDevices(instance_, &count, &gpu));
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    const VkPhysicalDeviceFeatures features{.geometryShader = VK_TRUE,
                                            .shaderClipDistance = VK_TRUE};
    const VkDeviceCreateInfo device{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                    .queueCreateInfoCount = 1,
                                    .pQueueCreateInfos = &queue,
                                    .pEnabledFeatures = &features};
    check(vkCreateDevice(gpu, &device, nullptr, &device_));
  }

  template <class Info, class Handle>
  Handle create(VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                const std::type_identity_t<Info>& info) {
    Handle handle{};
    check(make(device_, &info, nullptr, &handle));
    cleanups_.emplace_back([=, this] { destroy(device_, handle, nullptr); });
    return handle;
  }

  void setName(VkObjectType type, uint64_t handle, const std::string& name) const {
    const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                             nullptr, type, handle, name.c_str()};
    check(reinterpret_cast<PFN_vkSetDebugUtilsObjectNameEXT>(
        vkGetDeviceProcAddr(device_, "vkSetDebugUtilsObjectNameEXT"))(device_, &info));
  }

  VkPipelineShaderStageCreateInfo stageOf(const std::filesystem::path& file,
                                          const std::string& pipeline) {
    const std::map<std::string, VkShaderStageFlagBits> bits = {
        {".vert", VK_SHADER_STAGE_VERTEX_BIT},
        {".geom", VK_SHADER_STAGE_GEOMETRY_BIT},
        {".frag", VK_SHADER_STAGE_FRAGMENT_BIT},
        {".comp", VK_SHADER_STAGE_COMPUTE_BIT}};
    const size_t size = std::filesystem::file_size(file);
    std::vector<uint32_t> code(size / sizeof(uint32_t));
    std::ifstream(file, std::ios::binary)
        .read(reinterpret_cast<char*>(code.data()), static_cast<std::streamsize>(size));
    VkShaderModule module =
        create(vkCreateShaderModule, vkDestroyShaderModule,
               {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, size, code.data()});
    const std::string suffix = file.stem().extension();
    setName(VK_OBJECT_TYPE_SHADER_MODULE, reinterpret_cast<uint64_t>(module), pipeline + suffix);
    return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = bits.at(suffix),
            .module = module,
            .pName = "main",
            .pSpecializationInfo = &kSpecialization};
  }

  VkPipeline computePipeline(const Stages& stages) const {
    const VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr,
                                           0, stages[0], layout_};
    VkPipeline pipeline{};
    vkCreateComputePipelines(device_, {}, 1, &info, nullptr, &pipeline);
    return pipeline;
  }

  VkPipeline graphicsPipeline(const Stages& stages) const {
    const VkVertexInputBindingDescription binding{0, 16};
    const VkVertexInputAttributeDescription attribute{0, 0, VK_FORMAT_R32G32B32A32_SFLOAT};
    const VkPipelineVertexInputStateCreateInfo input{
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        nullptr,
        0,
        1,
        &binding,
        1,
        &attribute};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP};
    const VkViewport viewport{0, 0, 64, 32, 0, 1};
    const VkPipelineViewportStateCreateInfo viewports{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1};
    const VkPipelineRasterizationStateCreateInfo rasterization{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .cullMode = VK_CULL_MODE_BACK_BIT,
        .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo multisample{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineColorBlendAttachmentState color{.colorWriteMask = 0xF};
    const VkPipelineColorBlendStateCreateInfo blend{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &color};
    const VkDynamicState scissor = VK_DYNAMIC_STATE_SCISSOR;
    const VkPipelineDynamicStateCreateInfo dynamic{
        VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, 1, &scissor};
    const VkGraphicsPipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = static_cast<uint32_t>(stages.size()),
        .pStages = stages.data(),
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pViewportState = &viewports,
        .pRasterizationState = &rasterization,
        .pMultisampleState = &multisample,
        .pColorBlendState = &blend,
        .pDynamicState = &dynamic,
        .layout = layout_,
        .renderPass = renderPass_};
    VkPipeline pipeline{};
    vkCreateGraphicsPipelines(device_, {}, 1, &info, nullptr, &pipeline);
    return pipeline;
  }

  VkInstance instance_{};
  VkDevice device_{};
  VkPipelineLayout layout_{};
  VkRenderPass renderPass_{};
  std::vector<std::function<void()>> cleanups_;
};

}  // namespace
}  // namespace underpass::test

int main(int argc, char** argv) try {
  underpass::test::Application application;
  for (int i = 1; i < argc; ++i) application.createPipeline(argv[i]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "application: %s\n", error.what());
  return 1;
}
