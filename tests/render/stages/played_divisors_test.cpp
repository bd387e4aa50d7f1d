// The tests of divisors prove nothing unless the test driver really lacks the EXT form.

#include <algorithm>
#include <utility>

#include "tests/render/stages/divisors.h"
#include "tests/support/mesa.h"

namespace underpass::test {
namespace {

Stack bare(const std::string& hide, const char* profile = "") {
  return {
      .layer = false, .validation = false, .hide = hide, .stageFeatures = true, .play = profile};
}

size_t takeViolations() { return std::exchange(journal().violations, {}).size(); }

TEST(PlayedDivisors, HaveOnlyTheKhrForm) {
  for (const std::string item : {kAnyFirstInstance, kZeroFirstInstance}) {
    const Instance instance(bare(item));
    EXPECT_FALSE(instance.offers(kDivisorExt));
    EXPECT_EQ(std::ranges::count(instance.deviceExtensions(), kDivisorKhr), 1);

    VkPhysicalDeviceVertexAttributeDivisorPropertiesEXT ext{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_PROPERTIES_EXT, nullptr, 77};
    VkPhysicalDeviceVertexAttributeDivisorProperties khr{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_PROPERTIES, &ext};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &khr};
    vkGetPhysicalDeviceProperties2(instance.gpu(), &properties);
    EXPECT_EQ(ext.maxVertexAttribDivisor, 77U);
    EXPECT_EQ(khr.maxVertexAttribDivisor, kMaxDivisor);
    EXPECT_EQ(khr.supportsNonZeroFirstInstance, VkBool32{item == kAnyFirstInstance});

    VkDevice device{};
    UNDERPASS_CHECK(instance.createDevice(nullptr, nullptr, {kDivisorKhr}, &device));
    vkDestroyDevice(device, nullptr);
    // The loader may refuse this before the test driver can.
    EXPECT_NE(instance.createDevice(nullptr, nullptr, {kDivisorExt}, &device), VK_SUCCESS);
    takeViolations();
  }
}

TEST(PlayedDivisors, OfArmsDriversAreThoseOfTheKhrForm) {
  for (const char* profile : {"arm-g57-r49", "arm-g715-r54"}) {
    const Instance instance(bare("", profile));
    EXPECT_FALSE(instance.offers(kDivisorExt));
    EXPECT_EQ(instance.offers(kDivisorKhr), LAVAPIPE_IS_CURRENT());
  }
}

// A letter for each form of draw: reported, or not.
std::string reported(Studio& s, uint32_t firstInstance) {
  std::string letters;
  for (int form = 0; form < kDrawForms; ++form) {
    drawInstances(s, static_cast<DrawForm>(form), firstInstance);
    letters += takeViolations() ? 'R' : '-';
  }
  return letters;
}

TEST(PlayedDivisors, ObjectToAFirstInstance) {
  for (const std::string item : {kAnyFirstInstance, kZeroFirstInstance}) {
    Studio s(sharedDevice(bare(item)), {});
    bindDividedBuffers(s);
    s.beginPass();
    VkPipeline dynamic = s.pipeline(dynamicPoints());
    for (const uint32_t divisor : {0, 1, 3}) {
      const bool objects = item == kZeroFirstInstance && divisor != 1;
      const auto expectReports = [&](const char* route) {
        EXPECT_EQ(reported(s, 0), objects ? "----RRRR" : "--------") << route << divisor;
        EXPECT_EQ(reported(s, 2), objects ? "RRRRRRRR" : "--------") << route << divisor;
      };
      setDivisor(s, divisor);
      s.bind(dynamic);
      expectReports("dynamic ");
      Recipe recipe = dividedPoints(divisor);
      for (const bool libraries : {false, true}) {
        s.use(dividedPoints(divisor == 1 ? 2 : 1));
        recipe.libraries = libraries;
        s.use(recipe);
        expectReports(libraries ? "linked " : "static ");
      }
    }
  }
}

}  // namespace
}  // namespace underpass::test
