// A device pays only for the services that its enabled features use.

#include <dlfcn.h>
#include <gtest/gtest.h>

#include "tests/support/instance.h"

namespace underpass::test {
namespace {

// One command of each of: pipelines, programs, compute, descriptors, queries and held passes.
constexpr const char* kCommands[] = {"vkCreateGraphicsPipelines", "vkCmdDraw",
                                     "vkAllocateMemory",          "vkAllocateDescriptorSets",
                                     "vkCreateQueryPool",         "vkCmdSetScissor"};

// A letter for each: the layer's function, or that of what is below it.
std::string intercepted(const std::string& hide, const VkPhysicalDeviceFeatures& features,
                        const char* clipsExactly = "true") {
  const Instance instance(
      {.validation = false, .hide = hide, .settings = {{"EXACT_CLIPPING", clipsExactly}}});
  VkDevice device{};
  UNDERPASS_CHECK(instance.createDevice(&features, nullptr, {}, &device));
  std::string letters;
  for (const char* name : kCommands) {
    Dl_info place{};
    dladdr(reinterpret_cast<void*>(vkGetDeviceProcAddr(device, name)), &place);
    letters += std::string_view(place.dli_fname).ends_with("libVkLayer_underpass.so") ? 'L' : '-';
  }
  vkDestroyDevice(device, nullptr);
  return letters;
}

TEST(Services, FollowTheEnabledFeatures) {
  EXPECT_EQ(intercepted("", {.geometryShader = VK_TRUE}), "------");
  EXPECT_EQ(intercepted("geometry,tessellation", {}), "------");
  EXPECT_EQ(intercepted("geometry,clip_distance", {.shaderClipDistance = VK_TRUE}, "false"),
            "L-----");
  EXPECT_EQ(intercepted("geometry,clip_distance", {}), "L-----");
  EXPECT_EQ(intercepted("geometry,clip_distance", {.shaderClipDistance = VK_TRUE}), "LLLLLL");
  EXPECT_EQ(intercepted("geometry,draw_parameters", {}), "LL----");
  EXPECT_EQ(intercepted("geometry", {.tessellationShader = VK_TRUE}), "------");
  EXPECT_EQ(intercepted("geometry", {.geometryShader = VK_TRUE}), "LLLLLL");
}

}  // namespace
}  // namespace underpass::test
