// VK_UNDERPASS_clip_planes: planes that the application gives per pipeline and per draw.

#include <gtest/gtest.h>
#include <underpass/clip_planes.h>

#include <bit>

#include "tests/support/compare.h"
#include "tests/support/programs.h"
#include "tests/support/renderer.h"
#include "tests/support/shapes.h"

namespace underpass::test {
namespace {

constexpr auto kType = VK_STRUCTURE_TYPE_PIPELINE_CLIP_PLANES_CREATE_INFO_UNDERPASS;
constexpr VkPipelineClipPlanesCreateInfoUNDERPASS kDynamic{
    .sType = kType, .flags = VK_PIPELINE_CLIP_PLANES_DYNAMIC_BIT_UNDERPASS, .mask = 0xFF};

std::vector<VkClipPlaneUNDERPASS> converted(const std::vector<Plane>& planes) {
  std::vector<VkClipPlaneUNDERPASS> result(planes.size());
  for (size_t i = 0; i < planes.size(); ++i) {
    result[i] = std::bit_cast<VkClipPlaneUNDERPASS>(planes[i].inClipSpace());
  }
  return result;
}

void setPlanes(const Objects& objects, VkCommandBuffer commands, uint32_t mask,
               const std::vector<Plane>& planes) {
  const auto set = UNDERPASS_DEVICE_COMMAND(objects.device(), vkCmdSetClipPlanesUNDERPASS);
  set(commands, mask, planes.size(), converted(planes).data());
}

Draw spelledOut(std::vector<Plane> planes, uint32_t mask = 0xFF, const Vec4& color = kOrange) {
  for (size_t i = 0; i < planes.size(); ++i) {
    if (!(mask >> i & 1)) planes[i] = clearCut(0, 0, 1);
  }
  return drawWith({.clip = 8}, rectangle({.planes = planes, .color = color, .perspective = true}));
}

Draw uncut(const Program& program = {.clip = 0}) {
  Draw draw = drawWith(program, rectangle({.perspective = true}));
  draw.chain = &kDynamic;
  return draw;
}

constexpr uint32_t kMasks[] = {0xFF, 0x05, 0x00, 0x80};

// Draws once with each mask.
Draw underEachMask(Draw draw) {
  draw.commands = [](Objects& objects, VkCommandBuffer commands) {
    for (const uint32_t mask : kMasks) {
      setPlanes(objects, commands, mask, octagon());
      vkCmdDraw(commands, 6, 1, 0, 0);
    }
  };
  return draw;
}

Scene eachMaskSpelledOut() {
  Scene scene;
  for (const uint32_t mask : kMasks) scene.draws.push_back(spelledOut(octagon(), mask));
  return scene;
}

// The parameter is what the driver lacks.
class PlanesExtension : public testing::TestWithParam<const char*> {
 protected:
  static Stack stack() { return {.hide = GetParam(), .planesExtension = true}; }
};

TEST_P(PlanesExtension, FixesPlanesInAPipeline) {
  const auto planes = converted(octagon());
  const VkPipelineClipPlanesCreateInfoUNDERPASS fixed{
      .sType = kType, .mask = 0x35, .planeCount = 8, .pPlanes = planes.data()};
  Draw draw = uncut();
  draw.chain = &fixed;
  draw.commands = [](Objects& objects, VkCommandBuffer commands) {
    setPlanes(objects, commands, 1, {kKeepLeft});
    vkCmdDraw(commands, 6, 1, 0, 0);
  };
  expectAsSpelledOut({.draws = {spelledOut(octagon(), 0x35)}}, {.draws = {draw}}, stack());
}

TEST_P(PlanesExtension, ChangesPlanesPerDrawInEveryStage) {
  const Picture reference = renderOn(native(), eachMaskSpelledOut());
  Device& device = sharedDevice(stack());
  for (const int stages : {0, 1, 2, 3}) {
    SCOPED_TRACE(stages);
    const Program program{.clip = 0, .tessellation = (stages & 1) != 0, .geometry = stages >= 2};
    Renderer renderer(device, {.draws = {underEachMask(uncut(program))}});
    const size_t compiled = journal().pipelines.size();
    expectSame(reference, renderer.draw());
    EXPECT_EQ(journal().pipelines.size(), compiled);
  }
}

TEST_P(PlanesExtension, WorksWithDynamicVertexState) {
  Scene scene;
  Scene expected;
  for (const VkDynamicState state :
       {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT, VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE}) {
    scene.draws.push_back(underEachMask(uncut()));
    scene.draws.push_back(spelledOut({kKeepLeft}));
    scene.draws.back().dynamic = scene.draws.end()[-2].dynamic = {state};
    for (const Draw& draw : eachMaskSpelledOut().draws) expected.draws.push_back(draw);
    expected.draws.push_back(spelledOut({kKeepLeft}));
  }
  expectAsSpelledOut(expected, scene, stack());
}

TEST_P(PlanesExtension, StartsEachSecondaryFromThePipelinesPlanes) {
  const auto planes = converted({kDiagonal});
  VkPipelineClipPlanesCreateInfoUNDERPASS withDefault = kDynamic;
  withDefault.planeCount = 1;
  withDefault.pPlanes = planes.data();
  Scene scene{
      .draws = {underEachMask(uncut()), uncut(), uncut()}, .secondaries = true, .submissions = 3};
  scene.draws[1].chain = &withDefault;

  Scene expected = eachMaskSpelledOut();
  expected.draws.push_back(spelledOut({kDiagonal}));
  expected.draws.push_back(spelledOut({}));
  expected.secondaries = true;
  expectAsSpelledOut(expected, scene, stack());
}

TEST_P(PlanesExtension, KeepsThousandsOfChangesForResubmission) {
  // Each draw keeps one pixel, and adds to it alone.
  Draw draw = uncut();
  draw.commands = [](Objects& objects, VkCommandBuffer commands) {
    for (int i = 0; i < 2 * 56 * 56; ++i) {
      const int x = 4 + i % 56;
      const int y = 4 + i / 56 % 56;
      setPlanes(
          objects, commands, 0xF,
          {clearCut(1, 0, -x), clearCut(-1, 0, x + 1), clearCut(0, 1, -y), clearCut(0, -1, y + 1)});
      vkCmdDraw(commands, 6, 1, 0, 0);
    }
  };
  Stack unvalidated = stack();
  unvalidated.validation = false;
  expectAsSpelledOut({.draws = {spelledOut({}), spelledOut({})}},
                     {.draws = {draw}, .submissions = 2}, unvalidated);
}

// Sets that each hold a uniform buffer with their own number, and a layout for any first few.
class NumberedSets {
 public:
  NumberedSets(Objects& objects, const VkPhysicalDeviceLimits& limits)
      : objects_(objects),
        sets_(limits.maxBoundDescriptorSets),
        push_{VK_SHADER_STAGE_ALL, 0, limits.maxPushConstantsSize} {
    constexpr auto kUniform = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    const VkDescriptorSetLayoutBinding binding{7, kUniform, 1, VK_SHADER_STAGE_ALL};
    layouts_.assign(count(),
                    objects.create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                                   {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                    .bindingCount = 1,
                                    .pBindings = &binding}));
    const VkDescriptorPoolSize size{kUniform, count()};
    const VkDescriptorSetAllocateInfo allocation{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = objects.create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                         {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                          .maxSets = count(),
                                          .poolSizeCount = 1,
                                          .pPoolSizes = &size}),
        .descriptorSetCount = count(),
        .pSetLayouts = layouts_.data()};
    UNDERPASS_CHECK(vkAllocateDescriptorSets(objects.device(), &allocation, sets_.data()));
    for (uint32_t i = 0; i < count(); ++i) {
      const VkDescriptorBufferInfo buffer{
          objects.bufferOf(std::vector<uint32_t>(4, i + 1), VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT)
              .handle,
          0, VK_WHOLE_SIZE};
      const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                       .dstSet = sets_[i],
                                       .dstBinding = 7,
                                       .descriptorCount = 1,
                                       .descriptorType = kUniform,
                                       .pBufferInfo = &buffer};
      vkUpdateDescriptorSets(objects.device(), 1, &write, 0, nullptr);
    }
  }

  uint32_t count() const { return sets_.size(); }

  VkPipelineLayout layout(uint32_t sets) const {
    return objects_.create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                           {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                            .setLayoutCount = sets,
                            .pSetLayouts = layouts_.data(),
                            .pushConstantRangeCount = 1,
                            .pPushConstantRanges = &push_});
  }

  void bind(VkCommandBuffer commands, uint32_t sets) const {
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout(sets), 0, sets,
                            sets_.data(), 0, nullptr);
    const std::vector<uint32_t> words(push_.size / 4, 77);
    vkCmdPushConstants(commands, layout(sets), push_.stageFlags, 0, push_.size, words.data());
  }

  // Gives the vertex's colour if it finds all of them, and every push constant.
  Shader checker(uint32_t sets) const {
    std::ostringstream source;
    source << "layout(push_constant) uniform Push { uint words[" << push_.size / 4 << "]; };\n";
    for (uint32_t i = 0; i < sets; ++i) {
      source << "layout(set = " << i << ", binding = 7) uniform S" << i << " { uint n" << i
             << "; };\n";
    }
    source << "void main() { place(); bool intact = true;\n"
              "for (int i = 0; i < words.length(); ++i) intact = intact && words[i] == 77;\n";
    for (uint32_t i = 0; i < sets; ++i)
      source << "intact = intact && n" << i << " == " << i + 1 << ";\n";
    return vertexShader(source.str() + "if (!intact) outColor = vec4(0); }");
  }

 private:
  Objects& objects_;
  std::vector<VkDescriptorSetLayout> layouts_;
  std::vector<VkDescriptorSet> sets_;
  VkPushConstantRange push_;
};

TEST_P(PlanesExtension, LeavesSetsAndPushConstantsIntact) {
  Device& device = sharedDevice(stack());
  Objects objects(device);
  const NumberedSets numbered(objects, device.instance().limits());
  for (const uint32_t bound : {2u, numbered.count()}) {
    Scene scene;
    for (const uint32_t used : {bound, 1u, bound}) {
      Draw& draw = scene.draws.emplace_back(uncut());
      draw.shaders[0] = numbered.checker(used);
      draw.layout = numbered.layout(used);
    }
    scene.draws[0].commands = [&](Objects& own, VkCommandBuffer commands) {
      numbered.bind(commands, bound);
      setPlanes(own, commands, 1, {kDiagonal});
      vkCmdDraw(commands, 6, 1, 0, 0);
    };
    expectAsSpelledOut({.draws = std::vector(3, spelledOut({kDiagonal}))}, scene, stack());
  }
}

INSTANTIATE_TEST_SUITE_P(, PlanesExtension, testing::Values("", "clip_distance,cull_distance"));

TEST(PlanesExtensionElsewhere, WorksOnSwiftShader) {
  expectAsSpelledOut(eachMaskSpelledOut(), {.draws = {underEachMask(uncut())}},
                     {.driver = Driver::SwiftShader, .hide = "", .planesExtension = true});
}

TEST(PlanesExtensionElsewhere, WorksForOlderApplications) {
  for (const uint32_t version : {VK_API_VERSION_1_0, VK_API_VERSION_1_1, VK_API_VERSION_1_2}) {
    expectAsSpelledOut(eachMaskSpelledOut(), {.draws = {underEachMask(uncut())}},
                       {.apiVersion = version, .planesExtension = true});
  }
}

}  // namespace
}  // namespace underpass::test
