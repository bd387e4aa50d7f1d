// VK_EXT_vertex_attribute_divisor, where the driver has only the KHR form.

#include "tests/render/stages/divisors.h"

#include <dlfcn.h>

#include <algorithm>

#include "tests/layer/messages.h"

namespace underpass::test {
namespace {

class Divisors : public testing::TestWithParam<std::string> {
 protected:
  static bool needsPrepass() { return GetParam() == kZeroFirstInstance; }
  static Stack stack(const std::string& alsoHidden = "") {
    return divisorStack(GetParam() + alsoHidden);
  }

  void SetUp() override { ASSERT_TRUE(sharedDevice(stack()).instance().offers(kDivisorExt)); }

  // Returns the reference.
  static Outcome compare(const Script& script, const Stack& on = stack()) {
    Outcome reference = performNatively(script);
    expectSameOutcome(reference, perform(on, script));
    return reference;
  }
};
INSTANTIATE_TEST_SUITE_P(, Divisors, testing::Values(kAnyFirstInstance, kZeroFirstInstance),
                         [](const auto& info) { return info.param; });

// One pass, with a band for each divisor and first instance, and a row for each form of draw.
Script everyDraw(const std::function<void(Studio&, uint32_t)>& useDivisor, int forms = kDrawForms) {
  return [=](Studio& s) {
    bindDividedBuffers(s);
    s.beginPass();
    for (const uint32_t divisor : {0, 1, 2, 3}) {
      useDivisor(s, divisor);
      for (const uint32_t first : {0, 4}) {
        s.band("divisor " + std::to_string(divisor) + " from instance " + std::to_string(first));
        for (int form = 0; form < forms; ++form)
          drawInstances(s, static_cast<DrawForm>(form), first);
      }
    }
    s.endPass();
  };
}

void useStatic(Studio& s, uint32_t divisor) { s.use(dividedPoints(divisor)); }

TEST_P(Divisors, Static) {
  const Outcome reference = compare(everyDraw(useStatic));
  // In the last band, instance 4 + 6 reads element 4 + 6 / 3, and not (4 + 6) / 3.
  EXPECT_EQ(reference.pixels[7 * kBandHeight * kWidth + 40][0], 6);
}

TEST_P(Divisors, Dynamic) {
  compare(everyDraw([](Studio& s, uint32_t divisor) {
    if (divisor == 0) s.use(dynamicPoints());
    setDivisor(s, divisor);
  }));
}

TEST_P(Divisors, OfZeroOnADriverWithoutThem) {
  compare(everyDraw(useStatic), stack(",zero_divisor"));
  compare(everyDraw([](Studio& s, uint32_t divisor) {
            if (divisor == 0) s.use(dynamicPoints());
            setDivisor(s, divisor);
          }),
          stack(",zero_divisor"));
}

// Debian 12's validation layer crashes on these libraries, so the reference has whole pipelines.
TEST_P(Divisors, InLibraries) {
  const Script linked = everyDraw([](Studio& s, uint32_t divisor) {
    const bool isDynamic = divisor % 3 == 0;
    Recipe recipe = isDynamic ? dynamicPoints() : dividedPoints(divisor);
    recipe.libraries = true;
    s.use(recipe);
    if (isDynamic) setDivisor(s, divisor);
  });
  const Canvas renderPass{.subpasses = 1};
  expectSameOutcome(performNatively(everyDraw(useStatic), renderPass),
                    perform(stack(), linked, renderPass));
}

TEST_P(Divisors, WithEmulatedDrawParameters) {
  // That emulation hides indirect counts.
  compare(everyDraw(useStatic, static_cast<int>(DrawForm::IndirectCount)),
          stack(",draw_parameters"));
}

// Each instance is a strip over the whole band, so the picture shows the order of all of them.
Recipe clippedStrips(uint32_t divisor) {
  Recipe recipe = dividedPoints(divisor);
  recipe.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
  recipe.vertex = R"(
    layout(location = 1) in vec4 divided;
    layout(location = 0) out vec4 color;
    void main() {
      const vec2 corner = vec2(gl_VertexIndex / 2 % 2 * 64, gl_VertexIndex % 2 * 8);
      gl_Position = at(corner);
      gl_ClipDistance[0] = divided.x + 20.25 - corner.x;
      color = vec4(divided.z, gl_InstanceIndex, gl_VertexIndex, 1);
    })";
  recipe.attributes = {recipe.attributes[1]};
  return recipe;
}

// Arm's driver also lacks distances.
TEST_P(Divisors, KeepTheOrderOfDrawsAndTheirDistances) {
  const Script script = [](Studio& s) {
    VkPipeline divided = s.pipeline(clippedStrips(2));
    VkPipeline plain = s.pipeline(clippedStrips(1));
    const auto drawBothKinds = [&] {
      bindDividedBuffers(s);
      s.band("both kinds");
      for (VkPipeline pipeline : {divided, plain, divided}) {
        s.bind(pipeline);
        for (const uint32_t first : {0, 5, 0, 2}) s.draw(4, 3, 0, first);
      }
    };
    s.beginPass();
    drawBothKinds();
    s.endPass();
    VkCommandBuffer secondary = s.secondary(drawBothKinds);
    s.beginPass(VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
    vkCmdExecuteCommands(s.commands, 1, &secondary);
    s.endPass();
  };
  compare(script);
  compare(script, stack(",clip_distance,cull_distance"));
}

TEST_P(Divisors, RunInComputeOnlyWhereTheDriverCannotDraw) {
  Stack unfused = stack();
  unfused.settings["FUSE_STAGES"] = "false";
  const auto dispatches = [&](uint32_t divisor, DrawForm form, uint32_t firstInstance) {
    const int before = journal().dispatches;
    perform(unfused, [&](Studio& s) {
      bindDividedBuffers(s);
      s.beginPass();
      useStatic(s, divisor);
      drawInstances(s, form, firstInstance);
      s.endPass();
    });
    return journal().dispatches > before;
  };
  EXPECT_FALSE(dispatches(2, DrawForm::Direct, 0));
  EXPECT_FALSE(dispatches(1, DrawForm::Indirect, 4));
  EXPECT_EQ(dispatches(2, DrawForm::Direct, 4), needsPrepass());
  EXPECT_EQ(dispatches(2, DrawForm::Indirect, 0), needsPrepass());
}

TEST_P(Divisors, AreOfferedAsTheDriverHasThem) {
  VkPhysicalDevice gpu = sharedDevice(stack()).instance().gpu();
  uint32_t count = 0;
  UNDERPASS_CHECK(vkEnumerateDeviceExtensionProperties(gpu, nullptr, &count, nullptr));
  std::vector<VkExtensionProperties> extensions(count);
  UNDERPASS_CHECK(vkEnumerateDeviceExtensionProperties(gpu, nullptr, &count, extensions.data()));
  std::multimap<std::string, uint32_t> versions;
  for (const VkExtensionProperties& one : extensions) {
    if (contains(one.extensionName, "divisor"))
      versions.emplace(one.extensionName, one.specVersion);
  }
  EXPECT_EQ(versions, (decltype(versions){{kDivisorExt, 3}, {kDivisorKhr, 1}}));

  VkPhysicalDeviceVertexAttributeDivisorFeaturesEXT divisors{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_FEATURES_EXT};
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &divisors};
  vkGetPhysicalDeviceFeatures2(gpu, &features);
  EXPECT_TRUE(divisors.vertexAttributeInstanceRateDivisor);
  EXPECT_TRUE(divisors.vertexAttributeInstanceRateZeroDivisor);

  VkPhysicalDeviceMaintenance3Properties behind{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
  VkPhysicalDeviceVertexAttributeDivisorPropertiesEXT limit{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_PROPERTIES_EXT, &behind};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &limit};
  vkGetPhysicalDeviceProperties2(gpu, &properties);
  EXPECT_EQ(limit.maxVertexAttribDivisor, kMaxDivisor);
  EXPECT_EQ(properties.pNext, &limit);
  EXPECT_EQ(limit.pNext, &behind);
  EXPECT_GT(behind.maxPerSetDescriptors, 0U);
}

bool isTheLayers(VkDevice device, const char* command) {
  Dl_info owner{};
  EXPECT_TRUE(dladdr(reinterpret_cast<void*>(vkGetDeviceProcAddr(device, command)), &owner));
  return contains(owner.dli_fname, "libVkLayer_underpass.");
}

TEST_P(Divisors, ReachTheDriverUnderTheKhrNameAndCostOnlyWhatTheyMust) {
  const Instance instance(stack());
  for (const std::vector<const char*>& names :
       {std::vector{kDivisorExt}, {kDivisorKhr, kDivisorExt}, {kDivisorKhr}}) {
    const VkPhysicalDeviceVertexAttributeDivisorFeaturesEXT features{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_FEATURES_EXT, nullptr, VK_TRUE};
    VkDevice device{};
    UNDERPASS_CHECK(instance.createDevice(nullptr, &features, names, &device));
    const ReceivedDevice& received = journal().devices.back();
    EXPECT_EQ(std::ranges::count(received.extensions, kDivisorKhr), 1);
    EXPECT_EQ(std::ranges::count(received.chain, features.sType), 1);
    for (const char* command : {"vkCreateGraphicsPipelines", "vkCmdBindPipeline", "vkCmdDraw"}) {
      EXPECT_EQ(isTheLayers(device, command), needsPrepass() && names.back() == kDivisorExt)
          << command;
    }
    vkDestroyDevice(device, nullptr);
  }
}

TEST_P(Divisors, AreLeftAsTheDriverHasThemOnRequest) {
  for (const auto& [key, value] :
       {std::pair{"DISABLE", "vertex_attribute_divisor"}, {"EMULATE", "none"}}) {
    Stack asked = stack();
    asked.settings[key] = value;
    Instance instance(asked);
    expectNoComplaint(instance);
    EXPECT_FALSE(instance.offers(kDivisorExt)) << key;
    EXPECT_TRUE(instance.offers(kDivisorKhr)) << key;
    EXPECT_TRUE(instance.features().pipelineStatisticsQuery) << key;
  }
}

TEST(RenamedDivisors, HideNothing) {
  Stack stack = divisorStack(kAnyFirstInstance);
  const Instance layered(stack);
  stack.layer = false;
  EXPECT_TRUE(layered.offers(kDivisorExt));
  for (const std::string& name : Instance(stack).deviceExtensions()) {
    EXPECT_TRUE(layered.offers(name)) << name;
  }
  EXPECT_TRUE(layered.features().pipelineStatisticsQuery);
}

TEST(ArmDivisors, AreOfferedWholeOrNotAtAll) {
  Stack stack = divisorStack("");
  stack.play = "arm-g715-r54";
  const Instance instance(stack);
  EXPECT_EQ(instance.offers(kDivisorExt), instance.offers(kDivisorKhr));
  VkPhysicalDeviceVertexAttributeDivisorFeaturesEXT divisors{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_FEATURES_EXT};
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &divisors};
  vkGetPhysicalDeviceFeatures2(instance.gpu(), &features);
  EXPECT_EQ(divisors.vertexAttributeInstanceRateZeroDivisor,
            VkBool32{instance.offers(kDivisorExt)});
}

TEST(ForcedDivisors, DrawTheSame) {
  Stack stack = divisorStack("");
  stack.emulate = "vertex_attribute_divisor";
  const Script script = everyDraw(useStatic);
  expectSameOutcome(performNatively(script), perform(stack, script));
}

}  // namespace
}  // namespace underpass::test
