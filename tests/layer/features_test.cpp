// What an application sees of the device, and what the driver is asked to enable.

#include <sys/mman.h>
#include <fstream>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "tests/layer/messages.h"
#include "tests/support/device.h"
#include "tests/support/process.h"

namespace underpass::test {
namespace {

template <typename Range, typename T>
bool has(const Range& range, const T& value) {
  return std::find(range.begin(), range.end(), value) != range.end();
}

class Queries : public testing::TestWithParam<const char*> {};

TEST_P(Queries, EveryFormShowsBothFeatures) {
  const Instance instance({.hide = GetParam()});
  VkPhysicalDeviceFeatures2 core{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDeviceFeatures2 khr = core;
  vkGetPhysicalDeviceFeatures2(instance.gpu(), &core);
  const auto getKhr =
      UNDERPASS_INSTANCE_COMMAND(instance.handle(), vkGetPhysicalDeviceFeatures2KHR);
  getKhr(instance.gpu(), &khr);
  for (const VkPhysicalDeviceFeatures& features :
       {instance.features(), core.features, khr.features}) {
    EXPECT_TRUE(features.shaderClipDistance);
    EXPECT_TRUE(features.shaderCullDistance);
  }
}

TEST_P(Queries, EveryFormShowsLimitsOfEight) {
  const Instance instance({.hide = GetParam()});
  VkPhysicalDeviceProperties2 core{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  VkPhysicalDeviceProperties2 khr = core;
  vkGetPhysicalDeviceProperties2(instance.gpu(), &core);
  const auto getKhr =
      UNDERPASS_INSTANCE_COMMAND(instance.handle(), vkGetPhysicalDeviceProperties2KHR);
  getKhr(instance.gpu(), &khr);
  for (const VkPhysicalDeviceLimits& limits :
       {instance.limits(), core.properties.limits, khr.properties.limits}) {
    EXPECT_EQ(limits.maxClipDistances, 8u);
    EXPECT_EQ(limits.maxCullDistances, 8u);
    EXPECT_EQ(limits.maxCombinedClipAndCullDistances, 8u);
  }
}

INSTANTIATE_TEST_SUITE_P(, Queries,
                         testing::Values("clip_distance,cull_distance", "clip_distance",
                                         "cull_distance", ""));

std::vector<std::string> toolLayers(const Instance& instance,
                                    PFN_vkGetPhysicalDeviceToolProperties query) {
  uint32_t count = 0;
  EXPECT_EQ(query(instance.gpu(), &count, nullptr), VK_SUCCESS);
  std::vector<VkPhysicalDeviceToolProperties> tools(
      count, {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES});
  EXPECT_EQ(query(instance.gpu(), &count, tools.data()), VK_SUCCESS);
  std::vector<std::string> layers(count);
  for (uint32_t i = 0; i < count; ++i) layers[i] = tools[i].layer;
  return layers;
}

TEST(Tools, ListTheLayer) {
  const Instance instance;
  EXPECT_TRUE(
      has(toolLayers(instance, vkGetPhysicalDeviceToolProperties), "VK_LAYER_UNDERPASS_lowering"));
  // Older validation layers answer only under the extension's name.
  const std::vector<std::string> layers = toolLayers(
      instance,
      UNDERPASS_INSTANCE_COMMAND(instance.handle(), vkGetPhysicalDeviceToolPropertiesEXT));
  EXPECT_TRUE(has(layers, "VK_LAYER_UNDERPASS_lowering"));
  EXPECT_TRUE(has(layers, "VK_LAYER_KHRONOS_validation"));
}

// Creates and destroys a device, and returns what the driver was asked for.
ReceivedDevice createDevice(const Instance& instance, const VkPhysicalDeviceFeatures* features,
                            const void* chain, const std::vector<const char*>& extensions = {}) {
  VkDevice device{};
  UNDERPASS_CHECK(instance.createDevice(features, chain, extensions, &device));
  vkDestroyDevice(device, nullptr);
  return journal().devices.back();
}

constexpr VkPhysicalDeviceFeatures kWanted{
    .geometryShader = VK_TRUE, .shaderClipDistance = VK_TRUE, .shaderCullDistance = VK_TRUE};

TEST(DeviceCreation, EnablesOnlyWhatTheDriverHas) {
  const ReceivedDevice device =
      createDevice(Instance({.hide = "cull_distance"}), &kWanted, nullptr);
  EXPECT_TRUE(device.features.geometryShader);
  EXPECT_TRUE(device.features.shaderClipDistance);
  EXPECT_FALSE(device.features.shaderCullDistance);
}

TEST(DeviceCreation, ForcedFeaturesStayOff) {
  const ReceivedDevice device =
      createDevice(Instance({.hide = "", .emulate = "clip_distance"}), &kWanted, nullptr);
  EXPECT_FALSE(device.features.shaderClipDistance);
  EXPECT_TRUE(device.features.shaderCullDistance);
}

TEST(DeviceCreation, AddsNothingOnACapableDriver) {
  const ReceivedDevice device = createDevice(Instance({.hide = ""}), &kWanted, nullptr);
  EXPECT_EQ(std::memcmp(&device.features, &kWanted, sizeof kWanted), 0);
  EXPECT_FALSE(device.demote);
  EXPECT_TRUE(device.extensions.empty());
}

TEST(DeviceCreation, WorksWithNoFeaturesAtAll) {
  EXPECT_FALSE(createDevice(Instance(), nullptr, nullptr).features.shaderClipDistance);
}

TEST(DeviceCreation, TakesFeatures2AnywhereInAReadOnlyChain) {
  struct Chain {
    VkPhysicalDeviceFeatures2 features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                       .features = kWanted};
    VkPhysicalDeviceVulkan11Features older{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
    VkPhysicalDeviceVulkan13Features newer{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
  };
  const Instance instance;
  for (const bool first : {true, false}) {
    SCOPED_TRACE(first ? "first" : "last");
    void* page =
        mmap(nullptr, sizeof(Chain), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ASSERT_NE(page, MAP_FAILED);
    auto* chain = new (page) Chain;
    chain->older.pNext = &chain->newer;
    if (first) {
      chain->features.pNext = &chain->older;
    } else {
      chain->newer.pNext = &chain->features;
    }
    ASSERT_EQ(mprotect(page, sizeof(Chain), PROT_READ), 0);

    const ReceivedDevice device = createDevice(
        instance, nullptr, first ? static_cast<void*>(&chain->features) : &chain->older);
    EXPECT_TRUE(device.features.geometryShader);
    EXPECT_FALSE(device.features.shaderClipDistance);
    EXPECT_TRUE(device.demote);
    EXPECT_TRUE(has(device.chain, chain->older.sType));
    EXPECT_TRUE(has(device.chain, chain->newer.sType));
    munmap(page, sizeof(Chain));
  }
}

TEST(DeviceCreation, SharesTheApplicationsOwnDemoteStruct) {
  const VkPhysicalDeviceShaderDemoteToHelperInvocationFeatures demote{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES};
  const char* extension = VK_EXT_SHADER_DEMOTE_TO_HELPER_INVOCATION_EXTENSION_NAME;
  const ReceivedDevice device =
      createDevice(Instance({.apiVersion = VK_API_VERSION_1_1}), &kWanted, &demote, {extension});
  EXPECT_TRUE(device.demote);
  EXPECT_EQ(std::count(device.chain.begin(), device.chain.end(), demote.sType), 1);
  EXPECT_EQ(std::ranges::count(device.extensions, extension), 1);
}

TEST(Hiding, NothingOfLavapipeThatTheHeadersKnowForDistances) {
  std::stringstream registry;
  registry << std::ifstream(VULKAN_REGISTRY).rdbuf();
  const std::string text = registry.str();
  const std::vector<std::string> offered = Instance().deviceExtensions();
  for (const std::string& name : Instance(native()).deviceExtensions()) {
    const bool isKnown = text.find("<extension name=\"" + name + '"') != std::string::npos;
    const bool onlyRenames =
        name == "VK_KHR_robustness2" || name == "VK_KHR_swapchain_maintenance1";
    EXPECT_EQ(std::ranges::count(offered, name), isKnown || onlyRenames) << name;
  }
}

TEST(Hiding, WhatIsNewerThanTheBuildWithOneWarning) {
  const std::string future = "VK_EXT_from_the_future";
  for (const bool emulates : {false, true}) {
    const TemporaryFolder folder;
    {
      Device device({.hide = emulates ? "future_extension,clip_distance" : "future_extension",
                     .settings = {{"LOG_FILE", folder.path() + "/log"}}});
      EXPECT_EQ(device.instance().offers(future), !emulates);
    }
    std::istringstream log(folder.read("log"));
    int warnings = 0;
    for (std::string line; std::getline(log, line);) {
      if (!contains(line, "newer than this build")) continue;
      ++warnings;
      EXPECT_PRED2(contains, line, "warning");
      EXPECT_PRED2(contains, line, future);
    }
    EXPECT_EQ(warnings, emulates ? 1 : 0);
  }
}

TEST(Hiding, RefusesTheExtension) {
  VkDevice device{};
  EXPECT_EQ(
      Instance({.hide = "draw_parameters,device_addresses"})
          .createDevice(&kWanted, nullptr, {VK_KHR_DRAW_INDIRECT_COUNT_EXTENSION_NAME}, &device),
      VK_ERROR_EXTENSION_NOT_PRESENT);
}

TEST(Hiding, NothingWhenNothingIsEmulated) {
  const Instance instance({.hide = ""});
  std::vector<std::string> expected = Instance(native()).deviceExtensions();
  expected.emplace_back("VK_UNDERPASS_clip_planes");
  EXPECT_EQ(instance.deviceExtensions(), expected);
}

TEST(Hiding, DrawCountsOnlyWhereNoKernelCanSplitThem) {
  for (const bool lacks : {false, true}) {
    const Instance instance(
        {.hide = lacks ? "draw_parameters,device_addresses" : "draw_parameters"});
    VkPhysicalDeviceVulkan12Features newer{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceVulkan11Features older{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                           &newer};
    VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &older};
    vkGetPhysicalDeviceFeatures2(instance.gpu(), &all);
    EXPECT_TRUE(older.shaderDrawParameters);
    EXPECT_TRUE(instance.offers(VK_KHR_SHADER_DRAW_PARAMETERS_EXTENSION_NAME));
    EXPECT_EQ(newer.drawIndirectCount, !lacks);
    EXPECT_EQ(instance.offers(VK_KHR_DRAW_INDIRECT_COUNT_EXTENSION_NAME), !lacks);
    all.features.robustBufferAccess = VK_FALSE;
    createDevice(instance, nullptr, &all);
  }
}

TEST(Hiding, AShortListIsIncomplete) {
  const Instance instance;
  const std::vector<std::string> all = instance.deviceExtensions();
  std::vector<VkExtensionProperties> some(all.size() - 1);
  auto count = static_cast<uint32_t>(some.size());
  EXPECT_EQ(vkEnumerateDeviceExtensionProperties(instance.gpu(), nullptr, &count, some.data()),
            VK_INCOMPLETE);
  ASSERT_EQ(count, some.size());
  for (uint32_t i = 0; i < count; ++i) EXPECT_EQ(some[i].extensionName, all[i]);
}

TEST(Installation, WorksAfterTheTreeIsMoved) {
  const TemporaryFolder folder;
  const ScopedVariable noStaging("DESTDIR", "");
  const std::string command = INSTALL_COMMAND " --prefix '" + folder.path() + "/first' > /dev/null";
  ASSERT_EQ(std::system(command.c_str()), 0);
  const std::string moved = folder.path() + "/moved";
  std::filesystem::rename(folder.path() + "/first", moved);

  Device device({}, {.manifestFolder = moved + "/" INSTALLED_MANIFEST_FOLDER});
  EXPECT_TRUE(device.instance().features().shaderClipDistance);
  const std::vector<std::string>& callers = journal().instances.back().callers;
  EXPECT_TRUE(std::any_of(callers.begin(), callers.end(), [&](const std::string& binary) {
    return binary.starts_with(moved);
  })) << "the library came from somewhere else";
}

}  // namespace
}  // namespace underpass::test
