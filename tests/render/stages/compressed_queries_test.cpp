// What is reported of BC formats and their memory, and which devices emulate them.

#include <dlfcn.h>

#include "tests/render/stages/compressed.h"

namespace underpass::test {
namespace {

constexpr VkFormat kBc7 = VK_FORMAT_BC7_UNORM_BLOCK;
constexpr VkFormatFeatureFlags kRequired =
    VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT |
    VK_FORMAT_FEATURE_BLIT_SRC_BIT | VK_FORMAT_FEATURE_TRANSFER_SRC_BIT |
    VK_FORMAT_FEATURE_TRANSFER_DST_BIT;

VkFormatFeatureFlags featuresOf(const Instance& instance, VkFormat format) {
  VkFormatProperties properties;
  vkGetPhysicalDeviceFormatProperties(instance.gpu(), format, &properties);
  return properties.optimalTilingFeatures;
}

// It also checks that every way to ask gives the same.
VkDeviceSize sizeOf(Device& device, const TextureInfo& texture) {
  Objects objects(device);
  const VkImageCreateInfo info = texture.createInfo();
  const VkImageMemoryRequirementsInfo2 made{VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2,
                                            nullptr,
                                            objects.create(vkCreateImage, vkDestroyImage, info)};
  const VkDeviceImageMemoryRequirements planned{VK_STRUCTURE_TYPE_DEVICE_IMAGE_MEMORY_REQUIREMENTS,
                                                nullptr, &info};
  VkMemoryRequirements older;
  VkMemoryRequirements2 newer{VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2}, predicted = newer;
  vkGetImageMemoryRequirements(device.handle(), made.image, &older);
  vkGetImageMemoryRequirements2(device.handle(), &made, &newer);
  vkGetDeviceImageMemoryRequirements(device.handle(), &planned, &predicted);
  EXPECT_EQ(newer.memoryRequirements.size, older.size);
  EXPECT_EQ(predicted.memoryRequirements.size, older.size);
  return older.size;
}

using CompressedQueries = CompressedTest;
UNDERPASS_ON(CompressedQueries, BcPlatform::Mali, BcPlatform::SwiftShader);

TEST_P(CompressedQueries, FormatsHaveWhatVulkanRequiresAndNothingThatWrites) {
  const Stack stack = stackOf(GetParam());
  const Instance& instance = sharedDevice(stack).instance();
  EXPECT_TRUE(instance.features().textureCompressionBC);
  for (const VkFormat format : bcFormats()) {
    VkFormatProperties3 wide{VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3};
    VkFormatProperties2 all{VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2, &wide};
    vkGetPhysicalDeviceFormatProperties2(instance.gpu(), format, &all);
    const VkFormatFeatureFlags features = featuresOf(instance, format);
    EXPECT_EQ(features & ~VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_MINMAX_BIT, kRequired);
    EXPECT_EQ(all.formatProperties.optimalTilingFeatures, features);
    EXPECT_EQ(wide.optimalTilingFeatures, features);
    EXPECT_EQ(wide.linearTilingFeatures | wide.bufferFeatures, 0U);
  }
}

TEST_P(CompressedQueries, OnlyImagesThatWorkAreOffered) {
  const Stack stack = stackOf(GetParam());
  const Instance& instance = sharedDevice(stack).instance();
  const auto isOffered = [&](VkImageUsageFlags usage, VkImageCreateFlags flags = 0,
                             VkImageTiling tiling = VK_IMAGE_TILING_OPTIMAL,
                             const void* chain = nullptr) {
    const VkPhysicalDeviceImageFormatInfo2 info{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_FORMAT_INFO_2,
        chain,
        kBc7,
        VK_IMAGE_TYPE_2D,
        tiling,
        usage,
        flags};
    VkImageFormatProperties2 answer{VK_STRUCTURE_TYPE_IMAGE_FORMAT_PROPERTIES_2};
    const VkResult result =
        vkGetPhysicalDeviceImageFormatProperties2(instance.gpu(), &info, &answer);
    EXPECT_EQ(answer.imageFormatProperties.sampleCounts, result == VK_SUCCESS ? 1U : 0U);
    return result == VK_SUCCESS;
  };
  constexpr VkFlags kViewed = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT |
                              VK_IMAGE_CREATE_EXTENDED_USAGE_BIT |
                              VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT;
  constexpr VkFlags kWritten = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
  EXPECT_TRUE(isOffered(kTextureUsage, VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT));
  EXPECT_TRUE(isOffered(kWritten, kViewed));
  if (instance.offers(VK_EXT_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_EXTENSION_NAME)) {
    EXPECT_TRUE(
        isOffered(kTextureUsage, VK_IMAGE_CREATE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_BIT_EXT));
  }
  EXPECT_FALSE(isOffered(kWritten));
  EXPECT_FALSE(isOffered(kWritten, kViewed | VK_IMAGE_CREATE_ALIAS_BIT));
  EXPECT_FALSE(isOffered(kTextureUsage, 0, VK_IMAGE_TILING_LINEAR));
  EXPECT_FALSE(isOffered(kTextureUsage, VK_IMAGE_CREATE_SPARSE_BINDING_BIT));
  const VkPhysicalDeviceExternalImageFormatInfo shared{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO, nullptr,
      VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
  EXPECT_FALSE(isOffered(kTextureUsage, 0, VK_IMAGE_TILING_OPTIMAL, &shared));
  EXPECT_FALSE(instance.offers(VK_EXT_HOST_IMAGE_COPY_EXTENSION_NAME));
}

TEST(CompressedMemory, HasTheBlocksOnlyWhereTheyCanBeRead) {
  Device& device = sharedDevice(stackOf(BcPlatform::Mali));
  constexpr VkImageUsageFlags kSampled =
      VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  const VkDeviceSize texels = sizeOf(device, {VK_FORMAT_R8G8B8A8_UNORM, {256, 256, 1}});
  const VkDeviceSize blocks = sizeOf(device, {uintFormatOf(kBc7), {64, 64, 1}});
  TextureInfo texture{.format = kBc7, .extent = {256, 256, 1}, .usage = kSampled};
  EXPECT_EQ(sizeOf(device, texture), texels);
  texture.flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
  EXPECT_EQ(sizeOf(device, texture), texels);
  texture.flags |= VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT;
  EXPECT_EQ(sizeOf(device, texture), texels + blocks);
  const VkImageFormatListCreateInfo onlyItself{VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO,
                                               nullptr, 1, &kBc7};
  texture.chain = &onlyItself;
  EXPECT_EQ(sizeOf(device, texture), texels);
  EXPECT_EQ(sizeOf(device, {kBc7, {256, 256, 1}}), texels + blocks);
}

TEST(CompressedMemory, AStorableImageIsPaidForOnce) {
  Device& device = sharedDevice(stackOf(BcPlatform::Mali));
  TextureInfo texture{.format = kBc7,
                      .extent = {256, 256, 1},
                      .flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT |
                               VK_IMAGE_CREATE_EXTENDED_USAGE_BIT |
                               VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT};
  const VkDeviceSize whole = sizeOf(device, texture);
  texture.usage |= VK_IMAGE_USAGE_STORAGE_BIT;
  EXPECT_LE(sizeOf(device, texture), 4096U);

  const auto allocations = [] {
    const auto found = journal().liveObjects.find("Memory");
    return found == journal().liveObjects.end() ? 0 : found->second;
  };
  const int before = allocations();
  Objects objects(device);
  journal().memoryLeft = whole;
  objects.create(vkCreateImage, vkDestroyImage, texture.createInfo());
  EXPECT_EQ(std::exchange(journal().memoryLeft, UINT64_MAX), 0U);
  EXPECT_EQ(allocations(), before + 1);
}

TEST(CompressedMemory, TheDriversOwnFormatsStayNative) {
  Device& pi = sharedDevice(stackOf(BcPlatform::Pi));
  const TextureInfo bc3{VK_FORMAT_BC3_UNORM_BLOCK, {256, 256, 1}};
  EXPECT_EQ(sizeOf(pi, bc3), sizeOf(sharedDevice(native()), bc3));
  EXPECT_GT(sizeOf(pi, {kBc7, bc3.extent}), sizeOf(pi, bc3));
}

class CompressedDevices : public testing::Test {
 protected:
  ~CompressedDevices() override { vkDestroyDevice(device_, nullptr); }

  // Of a device that enables nothing.
  bool interceptsUploads() {
    UNDERPASS_CHECK(instance.createDevice(nullptr, nullptr, {}, &device_));
    Dl_info where{};
    dladdr(reinterpret_cast<void*>(vkGetDeviceProcAddr(device_, "vkCmdCopyBufferToImage")), &where);
    return std::string(where.dli_fname).find("VkLayer_underpass.") != std::string::npos;
  }

  Instance instance{Stack{.hide = "texture_compression_bc", .play = ""}};

 private:
  VkDevice device_{};
};

TEST_F(CompressedDevices, OneWithoutTheFeaturePaysNothingAndIsOfferedNoFormat) {
  EXPECT_TRUE(instance.features().textureCompressionBC);
  EXPECT_FALSE(interceptsUploads());
  EXPECT_EQ(featuresOf(instance, kBc7), 0U);
}

TEST_F(CompressedDevices, AFormatThatWasReportedNeedsNoFeature) {
  EXPECT_NE(featuresOf(instance, kBc7), 0U);
  EXPECT_TRUE(interceptsUploads());
  EXPECT_NE(featuresOf(instance, kBc7), 0U);
}

// The played driver fails the test if it gets the BC format.
TEST(CompressedSamplers, ACustomBorderMayNameTheFormat) {
  const Instance instance(Stack{.hide = "texture_compression_bc", .play = ""});
  const VkPhysicalDeviceFeatures features{.textureCompressionBC = VK_TRUE};
  const VkPhysicalDeviceCustomBorderColorFeaturesEXT borders{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CUSTOM_BORDER_COLOR_FEATURES_EXT, nullptr, VK_TRUE};
  VkDevice device{};
  UNDERPASS_CHECK(instance.createDevice(&features, &borders,
                                        {VK_EXT_CUSTOM_BORDER_COLOR_EXTENSION_NAME}, &device));
  const VkSamplerCustomBorderColorCreateInfoEXT border{
      VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT, nullptr, {}, kBc7};
  const VkSamplerCreateInfo info{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                 .pNext = &border,
                                 .borderColor = VK_BORDER_COLOR_FLOAT_CUSTOM_EXT};
  VkSampler sampler{};
  EXPECT_EQ(vkCreateSampler(device, &info, nullptr, &sampler), VK_SUCCESS);
  EXPECT_TRUE(journal().violations.empty());
  vkDestroySampler(device, sampler, nullptr);
  vkDestroyDevice(device, nullptr);
}

TEST(CompressedSamplers, BordersAreDefinedUnderTheSwizzleOfAlpha) {
  const Device device(Stack{.hide = "texture_compression_bc", .play = ""});
  const ReceivedDevice& received = journal().devices.back();
  EXPECT_EQ(std::ranges::count(received.extensions, VK_EXT_BORDER_COLOR_SWIZZLE_EXTENSION_NAME), 1);
  EXPECT_EQ(std::ranges::count(received.chain,
                               VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BORDER_COLOR_SWIZZLE_FEATURES_EXT),
            1);
}

TEST(CompressedSettings, TheFeatureCanBeDisabled) {
  const Instance instance(Stack{.hide = "texture_compression_bc",
                                .settings = {{"DISABLE", "texture_compression_bc"}},
                                .play = ""});
  EXPECT_FALSE(instance.features().textureCompressionBC);
  EXPECT_EQ(featuresOf(instance, kBc7), 0U);
}

}  // namespace
}  // namespace underpass::test
