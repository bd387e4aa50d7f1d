// What updating descriptors costs while robustness2 is emulated.

#include <array>

#include "bench/rows.h"
#include "bench/side.h"

namespace underpass::bench {
namespace {

using namespace examples;

constexpr uint32_t kSets = 1000;
constexpr uint32_t kBuffers = 4;
constexpr uint32_t kImages = 4;

// As a material has them. The last image is null.
struct Descriptors {
  std::array<VkDescriptorBufferInfo, kBuffers> buffers;
  std::array<VkDescriptorImageInfo, kImages> images;
};

class Updater {
 public:
  explicit Updater(const char* emulate) : side_(emulate, Extras::Robustness) {
    Device& device = side_.device;
    VkBuffer buffer = device.createBuffer(VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, 4096).handle;
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    std::vector<VkDescriptorUpdateTemplateEntry> entries;
    auto add = [&](VkDescriptorType type, const VkDescriptorImageInfo* image,
                   const VkDescriptorBufferInfo* range, size_t offset) {
      const auto number = static_cast<uint32_t>(bindings.size());
      bindings.push_back({number, type, 1, VK_SHADER_STAGE_FRAGMENT_BIT});
      entries.push_back({number, 0, 1, type, offset});
      writes_.push_back(
          {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, {}, number, 0, 1, type, image, range});
    };
    for (size_t i = 0; i < kBuffers; ++i) {
      given_.buffers[i] = {buffer, 256 * i, 256};
      add(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, nullptr, &given_.buffers[i],
          i * sizeof given_.buffers[0]);
    }
    for (size_t i = 0; i < kImages; ++i) {
      VkImageView view = device
                             .createAttachment(VK_FORMAT_R8G8B8A8_UNORM, {4, 4},
                                               VK_SAMPLE_COUNT_1_BIT, VK_IMAGE_USAGE_SAMPLED_BIT)
                             .view;
      given_.images[i] = {{}, i + 1 < kImages ? view : VK_NULL_HANDLE, VK_IMAGE_LAYOUT_GENERAL};
      add(VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, &given_.images[i], nullptr,
          offsetof(Descriptors, images) + i * sizeof given_.images[0]);
    }
    VkDescriptorSetLayout layout = device.create(
        vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
        VkDescriptorSetLayoutCreateInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                        nullptr, 0, kBuffers + kImages, bindings.data()});
    template_ = device.create(vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate,
                              VkDescriptorUpdateTemplateCreateInfo{
                                  VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO, nullptr,
                                  0, kBuffers + kImages, entries.data(),
                                  VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET, layout});
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, kSets * kBuffers},
                                          {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, kSets * kImages}};
    const std::vector layouts(kSets, layout);
    const VkDescriptorSetAllocateInfo allocation{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
        device.create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                      VkDescriptorPoolCreateInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                                 nullptr, 0, kSets, 2, sizes}),
        kSets, layouts.data()};
    check(vkAllocateDescriptorSets(device.handle(), &allocation, sets_.data()), "allocate sets");
  }

  void write() {
    for (VkDescriptorSet set : sets_) {
      for (VkWriteDescriptorSet& it : writes_) it.dstSet = set;
      vkUpdateDescriptorSets(side_.device.handle(), kBuffers + kImages, writes_.data(), 0, nullptr);
    }
  }

  void writeByTemplate() const {
    for (VkDescriptorSet set : sets_) {
      vkUpdateDescriptorSetWithTemplate(side_.device.handle(), set, template_, &given_);
    }
  }

 private:
  Side side_;
  Descriptors given_{};
  std::vector<VkWriteDescriptorSet> writes_;
  VkDescriptorUpdateTemplate template_;
  std::array<VkDescriptorSet, kSets> sets_{};
};

// Without a profile, the baseline is the bare driver.
void rows(const std::string& profile) {
  std::optional<PlayedDriver> played;
  if (!profile.empty()) {
    played.emplace(profile.c_str(), "robust_buffers,robust_images,null_descriptors,robustness2");
  }
  Updater native(nullptr);
  // Being lax is the test driver's own work.
  if (played) played.emplace(profile.c_str(), "lax_access");
  Updater layered(played ? "auto" : "robust_buffer_access2,robust_image_access2,null_descriptor");
  compare(
      "writing 1,000 sets of 8 descriptors, on " + (played ? profile : "bare lavapipe"),
      [&] { native.write(); }, [&] { layered.write(); });
  compare(
      "the same by a template", [&] { native.writeByTemplate(); },
      [&] { layered.writeByTemplate(); });
}

}  // namespace

void descriptorRows() {
  for (const char* profile : {"panvk-g610", "arm-g57-r49", ""}) rows(profile);
}

}  // namespace underpass::bench
