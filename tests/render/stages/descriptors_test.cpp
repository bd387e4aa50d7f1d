// The descriptors of stages that run in compute.

#include <fmt/format.h>

#include <cstring>

#include "tests/render/stages/patches.h"

namespace underpass::test {
namespace {

using Descriptors = StageTest;
UNDERPASS_ON_ALL(Descriptors);
using PushedDescriptors = StageTest;
UNDERPASS_ON(PushedDescriptors, Platform::PoorLavapipe);
using DescriptorsOfEachDraw = StageTest;
UNDERPASS_ON(DescriptorsOfEachDraw, Platform::PoorLavapipe, Platform::SwiftShader);

using Bindings = std::vector<VkDescriptorSetLayoutBinding>;

constexpr auto kGraphics = VK_PIPELINE_BIND_POINT_GRAPHICS;
constexpr auto kUniform = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
constexpr auto kDynamic = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
constexpr auto kStorage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
constexpr auto kVertex = VK_SHADER_STAGE_VERTEX_BIT;
constexpr auto kGeometry = VK_SHADER_STAGE_GEOMETRY_BIT;
// One stage may have this many uniform buffers on any driver, and two together exceed 15.
constexpr uint32_t kMany = 9;

// Descriptors of one float each.
class Numbers {
 public:
  explicit Numbers(Studio& s) {
    std::vector<float> values(64 * 64);
    for (size_t i = 0; i < 64; ++i) values[64 * i] = static_cast<float>(i);
    VkBuffer buffer = s.objects
                          .bufferOf(values, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                                VK_BUFFER_USAGE_STORAGE_BUFFER_BIT)
                          .handle;
    for (VkDeviceSize i = 0; i < 64; ++i) all_.push_back({buffer, 256 * i, 16});
  }

  // They hold `first`, the number after it, and so on.
  VkWriteDescriptorSet write(VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
                             uint32_t first, uint32_t count = 1, uint32_t element = 0) const {
    return {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            nullptr,
            set,
            binding,
            element,
            count,
            type,
            nullptr,
            &all_[first]};
  }

 private:
  std::vector<VkDescriptorBufferInfo> all_;
};

void update(Studio& s, const std::vector<VkWriteDescriptorSet>& writes) {
  vkUpdateDescriptorSets(s.objects.device(), writes.size(), writes.data(), 0, nullptr);
}

VkDescriptorSet allocate(Studio& s, VkDescriptorSetLayout layout, const Bindings& bindings,
                         VkDescriptorPoolCreateFlags flags = 0, const void* chain = nullptr) {
  std::vector<VkDescriptorPoolSize> sizes;
  VkDescriptorPoolInlineUniformBlockCreateInfo blocks{
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO, nullptr, 1};
  for (const auto& binding : bindings)
    sizes.push_back({binding.descriptorType, binding.descriptorCount});
  const VkDescriptorSetAllocateInfo info{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, chain,
      s.objects.create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                       {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, &blocks, flags, 1,
                        static_cast<uint32_t>(sizes.size()), sizes.data()}),
      1, &layout};
  VkDescriptorSet set{};
  UNDERPASS_CHECK(vkAllocateDescriptorSets(s.objects.device(), &info, &set));
  return set;
}

// Each buffer holds a number of its own.
VkDescriptorSet filledSet(Studio& s, VkDescriptorSetLayout layout, const Bindings& bindings) {
  const Numbers numbers(s);
  VkDescriptorSet set = allocate(s, layout, bindings);
  uint32_t next = 1;
  for (const auto& [binding, type, count, stages, samplers] : bindings) {
    update(s, {numbers.write(set, binding, type, std::exchange(next, next + count), count)});
  }
  return set;
}

void bind(Studio& s, VkPipelineLayout layout, uint32_t index, VkDescriptorSet set,
          const std::vector<uint32_t>& offsets = {}, VkPipelineBindPoint point = kGraphics) {
  vkCmdBindDescriptorSets(s.commands, point, layout, index, 1, &set, offsets.size(),
                          offsets.data());
}

// Declares `float sum<binding>()`, of an array's buffers, weighted by their places.
std::string summing(uint32_t set, uint32_t binding, uint32_t count, const char* kind = "uniform") {
  std::string sum = "0";
  for (uint32_t i = 0; i < count; ++i) sum += fmt::format(" + u{0}[{1}].n * ({1} + 1)", binding, i);
  return fmt::format(
      "layout(set = {0}, binding = {1}) {4} U{1} {{ float n; }} u{1}[{2}];"
      "float sum{1}() {{ return {3}; }}\n",
      set, binding, count, sum, kind);
}

std::string vertexWith(const std::string& declarations, const std::string& red) {
  return declarations +
         "layout(location = 0) in vec4 value; layout(location = 0) out vec4 color; void main() {" +
         "gl_Position = value; gl_PointSize = 1; color = vec4(" + red + ", 0, 0, 1); }";
}

std::string geometryWith(const std::string& declarations, const std::string& green) {
  return geometryShader(
      "points", "points, max_vertices = 1",
      declarations + "void main() { put(vec2(0.5), colors[0] + vec4(0, " + green + ", 0, 0)); }");
}

void drawOne(Studio& s, const std::string& name) {
  s.beginPass();
  s.band(name);
  s.draw(1);
  s.endPass();
}

TEST_P(Descriptors, TheApplicationsComputeShadersAreUnharmed) {
  const VkDescriptorSetLayoutBinding early{0, kUniform, kMany, kVertex};
  const VkDescriptorSetLayoutBinding late{1, kUniform, kMany, VK_SHADER_STAGE_COMPUTE_BIT};
  for (const auto& sets : std::vector<std::vector<Bindings>>{{{early, late}}, {{early}, {late}}}) {
    compare([&](Studio& s) {
      std::vector layouts{s.storesLayout};
      for (const Bindings& bindings : sets) layouts.push_back(s.setLayout(bindings));
      s.layout = s.pipelineLayout(layouts);
      constexpr auto kCompute = VK_PIPELINE_BIND_POINT_COMPUTE;
      s.bindStores(s.output(1, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT), kCompute);
      for (uint32_t i = 0; i < sets.size(); ++i) {
        bind(s, s.layout, i + 1, filledSet(s, layouts[i + 1], sets[i]), {}, kCompute);
      }
      vkCmdBindPipeline(s.commands, kCompute,
                        s.computePipeline(summing(sets.size(), 1, kMany) +
                                          "void main() { stores[0] = uint(sum1()); }"));
      vkCmdDispatch(s.commands, 1, 1, 1);
    });
  }
}

TEST_P(Descriptors, EachStageHasTheWholeLimit) {
  compare([](Studio& s) {
    const Bindings bindings{{3, kUniform, kMany, kGeometry},
                            {0, kUniform, kMany, kVertex},
                            {1, kUniform, kMany, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT},
                            {2, kUniform, kMany, VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT}};
    VkDescriptorSetLayout layout = s.setLayout(bindings);
    const Recipe recipe{
        .vertex = vertexWith(summing(1, 0, kMany), "sum0()"),
        .control = controlShader(1, summing(1, 1, kMany) + R"(
          layout(location = 0) patch out vec4 sum;
          void main() { setLevels(1); sum = colors[0] + vec4(0, 0, sum1(), 0); })"),
        .evaluation = evaluationShader("isolines, point_mode", summing(1, 2, kMany) + R"(
          layout(location = 0) patch in vec4 sum;
          void main() { tile(sum + vec4(sum2() / 4, 0, 0, 0)); })"),
        .geometry = geometryWith(summing(1, 3, kMany), "sum3()"),
        .patchSize = 1,
        .layout = s.pipelineLayout({s.storesLayout, layout})};
    s.use(recipe);
    bind(s, recipe.layout, 1, filledSet(s, layout, bindings));
    drawOne(s, "36 uniform buffers");
  });
}

TEST_P(Descriptors, DynamicOffsetsStayWithTheirBindings) {
  compare([](Studio& s) {
    const Bindings bindings{{4, kDynamic, 2, kGeometry},
                            {0, kDynamic, 1, VK_SHADER_STAGE_FRAGMENT_BIT},
                            {1, kDynamic, 2, kVertex},
                            {2, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, 1, kVertex | kGeometry}};
    VkDescriptorSetLayout layout = s.setLayout(bindings);
    const std::string shared = summing(1, 2, 1, "readonly buffer");
    const Recipe recipe{.vertex = vertexWith(shared + summing(1, 1, 2), "sum1() + sum2() / 4"),
                        .geometry = geometryWith(shared + summing(1, 4, 2), "sum4() + sum2() / 4"),
                        .layout = s.pipelineLayout({s.storesLayout, layout})};
    s.use(recipe);
    VkDescriptorSet set = filledSet(s, layout, bindings);
    s.beginPass();
    for (const uint32_t step : {256, 768}) {
      bind(s, recipe.layout, 1, set, {step, 2 * step, 3 * step, 5 * step, 7 * step, 11 * step});
      s.band("offsets");
      s.draw(1);
    }
    s.endPass();
  });
}

TEST_P(Descriptors, ImagesSamplersTexelBuffersAndInlineBlocks) {
  compare([](Studio& s) {
    const auto sampler = [&](VkBorderColor border) {
      return s.objects.create(vkCreateSampler, vkDestroySampler,
                              {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                               .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
                               .borderColor = border});
    };
    VkSampler white = sampler(VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE);
    const Bindings bindings{{0, VK_DESCRIPTOR_TYPE_SAMPLER, 1, kGeometry, &white},
                            {1, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 1, kGeometry},
                            {2, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, kGeometry, &white},
                            {3, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, 1, kGeometry},
                            {4, VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, 16, kGeometry}};
    VkDescriptorSetLayout layout = s.setLayout(bindings);
    const Recipe recipe{.vertex = vertexWith("", "0"),
                        .geometry = geometryWith(R"(
          layout(set = 1, binding = 0) uniform sampler white;
          layout(set = 1, binding = 1) uniform texture2D image;
          layout(set = 1, binding = 2) uniform sampler2D combined;
          layout(set = 1, binding = 3) uniform samplerBuffer texels;
          layout(set = 1, binding = 4) uniform Inline { vec4 given; };)",
                                                 R"(
          textureLod(sampler2D(image, white), vec2(-1, 0), 0).r + textureLod(combined, vec2(0.5), 0).r +
          2 * textureLod(combined, vec2(-1, 0), 0).r + texelFetch(texels, 1).r + given.w)"),
                        .layout = s.pipelineLayout({s.storesLayout, layout})};
    const Image image = s.objects.image(VK_FORMAT_R32_SFLOAT, 1, 1, VK_SAMPLE_COUNT_1_BIT, 0);
    s.fill(image, {.float32 = {4}});
    VkBufferView texels = s.objects.create(
        vkCreateBufferView, vkDestroyBufferView,
        {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
         .buffer =
             s.objects.bufferOf<float>({0, 8}, VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT).handle,
         .format = VK_FORMAT_R32_SFLOAT,
         .range = VK_WHOLE_SIZE});
    const Vec4 given{0, 0, 0, 16};
    const VkWriteDescriptorSetInlineUniformBlock block{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK, nullptr, 16, given.data()};
    const VkDescriptorImageInfo view{{}, image.view, VK_IMAGE_LAYOUT_GENERAL};
    VkDescriptorSet set = allocate(s, layout, bindings);
    for (const auto& [binding, type, count, stages, samplers] : std::span(bindings).subspan(1)) {
      update(s, {{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, binding == 4 ? &block : nullptr, set,
                  binding, 0, count, type, &view, nullptr, &texels}});
    }
    s.use(recipe);
    bind(s, recipe.layout, 1, set);
    drawOne(s, "each kind");
  });
}

TEST_P(Descriptors, SetsChangeBetweenRecordingsAndOutliveTheirLayout) {
  compare([](Studio& s) {
    const Bindings bindings{{0, kUniform, 1, kGeometry}};
    Objects early(s.objects.owner());
    VkDescriptorSetLayout layout = early.create(
        vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
        {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1, bindings.data()});
    const Recipe recipe{.vertex = vertexWith("", "0"),
                        .geometry = geometryWith(summing(1, 0, 1), "sum0()"),
                        .layout = s.pipelineLayout({s.storesLayout, layout})};
    early.clear();
    VkPipeline pipeline = s.pipeline(recipe);
    const Numbers numbers(s);
    std::vector<VkDescriptorSet> sets(20);
    for (VkDescriptorSet& set : sets) set = allocate(s, s.setLayout(bindings), bindings);
    for (const uint32_t first : {1, 30}) {
      s.bind(pipeline);
      s.beginPass();
      s.band("twenty sets");
      for (uint32_t i = 0; i < sets.size(); ++i) {
        update(s, {numbers.write(sets[i], 0, kUniform, first + i)});
        bind(s, recipe.layout, 1, sets[i]);
        s.draw(1);
      }
      s.endPass();
      s.flush();
    }
  });
}

TEST_P(Descriptors, TheDriverKeepsTheLayoutOfASetThatMayBeCopied) {
  perform(stack(), [](Studio& s) {
    const Bindings bindings{{0, kUniform, 1, kGeometry}};
    Objects early(s.objects.owner());
    filledSet(s,
              early.create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                           {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1,
                            bindings.data()}),
              bindings);
    const int alive = journal().liveObjects.at("DescriptorSetLayout");
    early.clear();
    EXPECT_EQ(journal().liveObjects.at("DescriptorSetLayout"), alive);
  });
}

TEST_P(PushedDescriptors, EachStageHasTheWholeLimit) {
  compare([](Studio& s) {
    VkDescriptorSetLayout pushed =
        s.setLayout({{0, kUniform, kMany, kVertex},
                     {1, kUniform, kMany - 1, kGeometry},
                     {2, kUniform, 1, kGeometry}},
                    VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR);
    const Recipe recipe{
        .vertex = vertexWith(summing(1, 0, kMany), "sum0()"),
        .geometry = geometryWith(summing(1, 1, kMany - 1) + summing(1, 2, 1), "sum1() - sum2()"),
        .layout = s.pipelineLayout({s.storesLayout, pushed})};
    s.use(recipe);
    const Numbers numbers(s);
    const VkWriteDescriptorSet writes[] = {numbers.write({}, 0, kUniform, 1, kMany),
                                           numbers.write({}, 1, kUniform, 20, kMany - 1),
                                           numbers.write({}, 2, kUniform, 40)};
    UNDERPASS_EXT(s, vkCmdPushDescriptorSetKHR)(s.commands, kGraphics, recipe.layout, 1, 3, writes);
    drawOne(s, "pushed");
  });
}

// Debian 12's lavapipe cannot update after binding, so the sums are spelled out.
TEST(UpdateAfterBind, KernelsSeeEveryWayOfUpdating) {
  const Outcome outcome = perform(stackOf(Platform::SwiftShader), [](Studio& s) {
    const Bindings bindings{{0, kUniform, kMany, VK_SHADER_STAGE_COMPUTE_BIT},
                            {1, kUniform, kMany, kVertex},
                            {2, kStorage, 1000, kGeometry}};
    const VkDescriptorBindingFlags flags[] = {
        0, 0,
        VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT | VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT |
            VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT};
    const VkDescriptorSetLayoutBindingFlagsCreateInfo flagged{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, nullptr, 3, flags};
    VkDescriptorSetLayout layout = s.objects.create(
        vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
        {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, &flagged,
         VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT, 3, bindings.data()});
    const uint32_t count = 5;
    const VkDescriptorSetVariableDescriptorCountAllocateInfo variable{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO, nullptr, 1,
        &count};
    VkDescriptorSet set =
        allocate(s, layout, bindings, VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT, &variable);
    const Numbers numbers(s);
    update(s, {numbers.write(set, 1, kUniform, 1, kMany), numbers.write(set, 2, kStorage, 10)});
    const Recipe recipe{.vertex = vertexWith(summing(1, 1, kMany), "sum1()"),
                        .geometry = geometryWith(summing(1, 2, 4, "readonly buffer"), "sum2()"),
                        .layout = s.pipelineLayout({s.storesLayout, layout})};
    s.use(recipe);
    bind(s, recipe.layout, 1, set);
    drawOne(s, "updated after it was recorded");

    update(s,
           {numbers.write(set, 2, kStorage, 20, 1, 1), numbers.write(set, 2, kStorage, 30, 1, 4)});
    const VkCopyDescriptorSet copy{
        VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, set, 2, 4, set, 2, 2, 1};
    vkUpdateDescriptorSets(s.objects.device(), 0, nullptr, 1, &copy);
    const VkDescriptorUpdateTemplateEntry entry{2, 3, 1, kStorage};
    VkDescriptorUpdateTemplate updates =
        s.objects.create(vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate,
                         {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
                          .descriptorUpdateEntryCount = 1,
                          .pDescriptorUpdateEntries = &entry,
                          .descriptorSetLayout = layout});
    vkUpdateDescriptorSetWithTemplate(s.objects.device(), set, updates,
                                      numbers.write({}, 0, kStorage, 40).pBufferInfo);
  });
  EXPECT_EQ(outcome.pixels[0], (Vec4{285, 10 + 2 * 20 + 3 * 30 + 4 * 40, 0, 1}));
}

// Without NonUniform, an index must be the same throughout each draw that the driver gets.
TEST_P(DescriptorsOfEachDraw, AMultiDrawStaysApart) {
  const auto drawsWith = [](const std::string& inVertex, const std::string& inFragment) {
    int draws = 0;
    compare([&](Studio& s) {
      const Bindings bindings{{0, kUniform, 4, VK_SHADER_STAGE_ALL_GRAPHICS}};
      VkDescriptorSetLayout layout = s.setLayout(bindings);
      const Recipe recipe{
          .vertex = summing(1, 0, 4) +
                    "layout(location = 0) in vec4 value; layout(location = 0) out vec4 color; void "
                    "main() {" +
                    "gl_Position = value; gl_PointSize = 1; color = vec4(gl_InstanceIndex, u0[" +
                    inVertex + "].n, 0, 1); }",
          .geometry = geometryShader("points", "points, max_vertices = 1",
                                     "void main() { put(vec2(colors[0].r, 0) + 0.5, colors[0]); }"),
          .fragment = summing(1, 0, 4) +
                      "layout(location = 0) flat in vec4 color; layout(location = 0) out vec4 o;" +
                      "void main() { int k = " + inFragment +
                      "; o = color + vec4(0, 0, u0[k].n, 0); }",
          .layout = s.pipelineLayout({s.storesLayout, layout})};
      s.use(recipe);
      bind(s, recipe.layout, 1, filledSet(s, layout, bindings));
      const Buffer commands = s.objects.bufferOf<VkDrawIndirectCommand>(
          {{1, 1, 0, 0}, {1, 1, 0, 1}, {1, 1, 0, 2}, {1, 1, 0, 3}},
          VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
      const int before = journal().draws;
      s.beginPass();
      s.band("four draws");
      vkCmdDrawIndirect(s.commands, commands.handle, 0, 4, sizeof(VkDrawIndirectCommand));
      s.endPass();
      s.flush();  // A stored indirect draw reaches the driver only now.
      draws = journal().draws - before;
    });
    return draws;
  };
  EXPECT_EQ(drawsWith("gl_DrawID", "1"), 4);
  EXPECT_EQ(drawsWith("gl_InstanceIndex", "1"), 4);
  EXPECT_EQ(drawsWith("1", "int(color.r)"), 4);
}

}  // namespace
}  // namespace underpass::test
