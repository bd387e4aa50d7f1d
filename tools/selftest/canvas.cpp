#include "tools/selftest/canvas.h"

#include <algorithm>

#include "common/catalogue/driver_facts.h"
#include "common/vk/chain.h"
#include "common/vk/enumerate.h"

namespace underpass::tools::selftest {
namespace {

using offscreen::check;

constexpr uint32_t kVersion = VK_API_VERSION_1_3;
constexpr VkFormat kFormat = VK_FORMAT_R8G8B8A8_UNORM;
constexpr VkImageLayout kGeneral = VK_IMAGE_LAYOUT_GENERAL;
constexpr VkDescriptorType kBindings[] = {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                          VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                          VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER};
constexpr uint32_t kBindingCount = std::size(kBindings);

std::shared_ptr<VkInstance_T> createInstance() {
  const VkApplicationInfo application{.sType = kStructureType<VkApplicationInfo>,
                                      .pApplicationName = "underpass selftest",
                                      .apiVersion = kVersion};
  const VkInstanceCreateInfo info{.sType = kStructureType<VkInstanceCreateInfo>,
                                  .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  check(vkCreateInstance(&info, nullptr, &instance), "create an instance");
  return {instance, [](VkInstance it) { vkDestroyInstance(it, nullptr); }};
}

offscreen::Device createDevice(VkInstance instance, uint32_t gpu,
                               std::span<const char* const> needs) {
  std::vector<VkPhysicalDevice> gpus;
  check(fetchAll(gpus, std::bind_front(vkEnumeratePhysicalDevices, instance)), "list the GPUs");
  const InstanceDispatch dispatch = loadDispatch(instance, vkGetInstanceProcAddr);
  const DriverFacts driver(dispatch, gpus.at(gpu), kVersion);

  VkPhysicalDeviceFeatures2 all{kStructureType<VkPhysicalDeviceFeatures2>};
  std::vector<std::vector<uint64_t>> chained;
  std::vector<const char*> extensions;
  auto enable = [&](const char* extension) {
    if (std::ranges::count(extensions, std::string_view(extension)) == 0)
      extensions.push_back(extension);
  };
  for (const char* need : needs) {
    if (!driver.has(need)) throw Lacks{need};
    if (std::string_view(need).starts_with("VK_")) {
      enable(need);
      continue;
    }
    const Field& field = *driver.fieldNamed(need);
    if (!field.in(&all)) {
      void* added = chained.emplace_back(blankStruct(field.structure)).data();
      std::memcpy(static_cast<char*>(added) + offsetof(VkBaseOutStructure, pNext), &all.pNext,
                  sizeof all.pNext);
      all.pNext = added;
    }
    *field.in(&all) = VK_TRUE;
    if (field.version > driver.usableVersion) enable(field.extension);
  }
  return {gpus[gpu], all.features, extensions, all.pNext};
}

}  // namespace

Canvas::Canvas(uint32_t gpu, std::span<const char* const> needs, uint32_t layers)
    : instance_(createInstance()),
      device(createDevice(instance_.get(), gpu, needs)),
      // At 1.0 the commands of extensions come first, and those are what the cases enable.
      vk(loadDispatch(device.handle(), vkGetDeviceProcAddr, VK_API_VERSION_1_0)),
      layers_(layers) {
  createTarget();
  createDescriptors();
}

void Canvas::createTarget() {
  const auto [image, view] =
      device.createAttachment(kFormat, extent_, VK_SAMPLE_COUNT_1_BIT,
                              VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                  VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                              layers_);
  image_ = image;
  const VkAttachmentDescription attachment{.format = kFormat,
                                           .samples = VK_SAMPLE_COUNT_1_BIT,
                                           .initialLayout = kGeneral,
                                           .finalLayout = kGeneral};
  const VkAttachmentReference reference{0, kGeneral};
  const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &reference};
  renderPass_ = device.create(vkCreateRenderPass, vkDestroyRenderPass,
                              VkRenderPassCreateInfo{kStructureType<VkRenderPassCreateInfo>,
                                                     nullptr, 0, 1, &attachment, 1, &subpass});
  framebuffer_ = device.create(
      vkCreateFramebuffer, vkDestroyFramebuffer,
      VkFramebufferCreateInfo{kStructureType<VkFramebufferCreateInfo>, nullptr, 0, renderPass_, 1,
                              &view, extent_.width, extent_.height, layers_});
  const std::vector<offscreen::Image::Pixel> black(size_t{kSide} * kSide, {0, 0, 0, 255});
  device.fill(image_, extent_, upload(VK_BUFFER_USAGE_TRANSFER_SRC_BIT, black).handle, layers_);
}

void Canvas::createDescriptors() {
  VkDescriptorSetLayoutBinding bindings[kBindingCount];
  VkDescriptorPoolSize sizes[kBindingCount];
  for (uint32_t i = 0; i < kBindingCount; ++i) {
    bindings[i] = {i, kBindings[i], 1, VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT};
    sizes[i] = {kBindings[i], 1};
  }
  VkDescriptorSetLayout setLayout =
      device.create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                    VkDescriptorSetLayoutCreateInfo{kStructureType<VkDescriptorSetLayoutCreateInfo>,
                                                    nullptr, 0, kBindingCount, bindings});
  VkDescriptorPool pool =
      device.create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                    VkDescriptorPoolCreateInfo{kStructureType<VkDescriptorPoolCreateInfo>, nullptr,
                                               0, 1, kBindingCount, sizes});
  const VkDescriptorSetAllocateInfo request{kStructureType<VkDescriptorSetAllocateInfo>, nullptr,
                                            pool, 1, &setLayout};
  check(vkAllocateDescriptorSets(device.handle(), &request, &set_), "allocate a descriptor set");
  layout_ = device.create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                          VkPipelineLayoutCreateInfo{kStructureType<VkPipelineLayoutCreateInfo>,
                                                     nullptr, 0, 1, &setLayout});
  sampler_ = device.create(vkCreateSampler, vkDestroySampler,
                           VkSamplerCreateInfo{kStructureType<VkSamplerCreateInfo>});
  // Lavapipe 22.3 follows even the descriptors that no shader uses.
  const std::vector<uint32_t> zeros(16);
  VkBuffer unused =
      upload(VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, zeros).handle;
  setUniforms({unused, 0, VK_WHOLE_SIZE});
  setStorage({unused, 0, VK_WHOLE_SIZE});
  setTexture(texture(kFormat, zeros));
}

VkImageView Canvas::texture(VkFormat format, const std::vector<uint32_t>& words) {
  constexpr VkExtent2D kExtent{4, 4};
  const offscreen::Attachment made =
      device.createAttachment(format, kExtent, VK_SAMPLE_COUNT_1_BIT,
                              VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
  device.fill(made.image, kExtent, upload(VK_BUFFER_USAGE_TRANSFER_SRC_BIT, words).handle);
  return made.view;
}

void Canvas::write(uint32_t binding, const VkDescriptorBufferInfo* buffer,
                   const VkDescriptorImageInfo* image) const {
  const VkWriteDescriptorSet one{kStructureType<VkWriteDescriptorSet>,
                                 nullptr,
                                 set_,
                                 binding,
                                 0,
                                 1,
                                 kBindings[binding],
                                 image,
                                 buffer};
  vkUpdateDescriptorSets(device.handle(), 1, &one, 0, nullptr);
}

void Canvas::setUniforms(const VkDescriptorBufferInfo& range) const { write(0, &range, nullptr); }

void Canvas::setStorage(const VkDescriptorBufferInfo& range) const { write(1, &range, nullptr); }

void Canvas::setTexture(VkImageView view) const {
  const VkDescriptorImageInfo image{sampler_, view, kGeneral};
  write(2, nullptr, &image);
}

void Canvas::run(const Recorder& commands) {
  device.run([&](VkCommandBuffer buffer) {
    commands(buffer);
    const VkMemoryBarrier all{kStructureType<VkMemoryBarrier>, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                              VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(buffer, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &all, 0, nullptr, 0, nullptr);
  });
}

void Canvas::pass(VkPipeline pipeline, const Recorder& draws, VkBuffer vertices) {
  run([&](VkCommandBuffer commands) {
    const VkRenderPassBeginInfo begin{kStructureType<VkRenderPassBeginInfo>,
                                      nullptr,
                                      renderPass_,
                                      framebuffer_,
                                      {{0, 0}, extent_}};
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout_, 0, 1, &set_, 0,
                            nullptr);
    const VkDeviceSize start = 0;
    if (vertices != VK_NULL_HANDLE) vkCmdBindVertexBuffers(commands, 0, 1, &vertices, &start);
    draws(commands);
    vkCmdEndRenderPass(commands);
  });
}

void Canvas::draw(const Recipe& recipe, uint32_t vertices) {
  pass(pipeline(recipe), [&](VkCommandBuffer commands) { vkCmdDraw(commands, vertices, 1, 0, 0); });
}

void Canvas::draw(const Shapes& shapes, Recipe recipe) {
  if (shapes.areLines) recipe.topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
  const auto count = static_cast<uint32_t>(shapes.vertices.size());
  pass(
      pipeline(recipe), [&](VkCommandBuffer commands) { vkCmdDraw(commands, count, 1, 0, 0); },
      upload(VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, shapes.vertices).handle);
}

offscreen::Image Canvas::read() {
  offscreen::Image picture{kSide, kSide};
  picture.pixels.resize(size_t{kSide} * kSide);
  const offscreen::Buffer copy = upload(VK_BUFFER_USAGE_TRANSFER_DST_BIT, picture.pixels);
  run([&](VkCommandBuffer commands) {
    const VkBufferImageCopy region{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, layers_},
                                   .imageExtent = {extent_.width, extent_.height, 1}};
    vkCmdCopyImageToBuffer(commands, image_, kGeneral, copy.handle, 1, &region);
  });
  std::memcpy(picture.pixels.data(), copy.data, std::span(picture.pixels).size_bytes());
  return picture;
}

}  // namespace underpass::tools::selftest
