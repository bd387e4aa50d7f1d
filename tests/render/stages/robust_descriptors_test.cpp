// The checks follow a descriptor however it is set.

#include "tests/render/stages/robust_access.h"
#include "tests/support/mesa.h"

namespace underpass::test {
namespace {

using RobustDescriptors = RobustTest;
UNDERPASS_ON_LAX_DRIVERS(RobustDescriptors);
using RobustPushes = RobustTest;
UNDERPASS_ON(RobustPushes, Platform::Played, Platform::OwnStages);

constexpr auto kUniform = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
constexpr auto kStorage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;

// Counts the vectors that are in range in two buffers at binding 0, and one at binding 3.
constexpr const char* kMeasure = R"(
  layout(set = 1, binding = 0) uniform A { uvec4 v[8]; } pair[2];
  layout(set = 1, binding = 3) uniform B { uvec4 v[8]; } single;
  #define MEASURE(it) { uint n = 0; for (int i = 0; i < 8; ++i) n += min(it.v[i].x, 1); put(n); }
  void main() { MEASURE(pair[0]) MEASURE(pair[1]) MEASURE(single) })";

// They are not in the order of their numbers.
VkDescriptorSetLayout measuredLayout(Studio& s, VkDescriptorSetLayoutCreateFlags flags = 0) {
  VkDescriptorSetLayout layout = s.setLayout({{3, kUniform, 1, kEveryStage},
                                              {1, kUniform, 0, kEveryStage},
                                              {2, kUniform, 0, kEveryStage},
                                              {0, kUniform, 2, kEveryStage}},
                                             flags);
  useLayout(s, layout);
  return layout;
}

std::vector<VkDescriptorBufferInfo> vectors(Studio& s, const Words& counts) {
  VkBuffer buffer = counting(s).handle;
  std::vector<VkDescriptorBufferInfo> all;
  for (const VkDeviceSize count : counts) {
    all.push_back({count ? buffer : VK_NULL_HANDLE, 0, count ? 16 * count : VK_WHOLE_SIZE});
  }
  return all;
}

VkWriteDescriptorSet writing(VkDescriptorSet set, uint32_t binding, uint32_t element,
                             const std::vector<VkDescriptorBufferInfo>& buffers,
                             VkDescriptorType type = kUniform) {
  return {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set,     binding,       element,
          static_cast<uint32_t>(buffers.size()),  type,    nullptr, buffers.data()};
}

void update(Studio& s, const VkWriteDescriptorSet& write) {
  vkUpdateDescriptorSets(s.objects.device(), 1, &write, 0, nullptr);
}

VkDescriptorUpdateTemplate templateOf(Studio& s, VkDescriptorSetLayout layout,
                                      const std::vector<VkDescriptorUpdateTemplateEntry>& entries) {
  return s.objects.create(vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate,
                          {VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO, nullptr, 0,
                           static_cast<uint32_t>(entries.size()), entries.data(),
                           layout ? VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET
                                  : VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR,
                           layout, VK_PIPELINE_BIND_POINT_COMPUTE, s.layout, 1});
}

constexpr size_t kInfo = sizeof(VkDescriptorBufferInfo);
const std::vector<VkDescriptorUpdateTemplateEntry> kEntries{{3, 0, 1, kUniform, 0, kInfo},
                                                            {0, 0, 2, kUniform, kInfo, kInfo}};

TEST_P(RobustDescriptors, WritesCopiesAndTemplates) {
  expectStores({1, 0, 3, /* copied */ 7, 1, 0, /* by template */ 0, 6, 4}, [](Studio& s) {
    VkDescriptorSetLayout layout = measuredLayout(s);
    VkDescriptorSet sets[3];
    for (VkDescriptorSet& set : sets) set = allocateSet(s, layout, {{kUniform, 3}});
    update(s, writing(sets[0], 0, 0, vectors(s, {1, 0})));
    update(s, writing(sets[0], 3, 0, vectors(s, {3})));
    update(s, writing(sets[1], 0, 0, vectors(s, {7})));
    const VkCopyDescriptorSet copies[] = {
        {VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, sets[0], 0, 0, sets[1], 0, 1, 1},
        {VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, sets[0], 0, 1, sets[1], 3, 0, 1}};
    vkUpdateDescriptorSets(s.objects.device(), 0, nullptr, 2, copies);
    vkUpdateDescriptorSetWithTemplate(s.objects.device(), sets[2], templateOf(s, layout, kEntries),
                                      vectors(s, {4, 0, 6}).data());
    VkPipeline measure = putting(s, kMeasure);
    for (VkDescriptorSet set : sets) {
      bindSet(s, set);
      run(s, measure);
    }
  });
}

TEST_P(RobustPushes, ChangeOnlyWhatTheyName) {
  expectStores({1, 2, 3, 1, 2, 0, 5, 6, 4}, [](Studio& s) {
    measuredLayout(s, VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR);
    VkPipeline measure = putting(s, kMeasure);
    auto push = [&](const VkWriteDescriptorSet& write) {
      UNDERPASS_EXT(s, vkCmdPushDescriptorSetKHR)
      (s.commands, VK_PIPELINE_BIND_POINT_COMPUTE, s.layout, 1, 1, &write);
    };
    push(writing({}, 0, 0, vectors(s, {1, 2})));
    push(writing({}, 3, 0, vectors(s, {3})));
    run(s, measure);
    push(writing({}, 3, 0, vectors(s, {0})));
    run(s, measure);
    UNDERPASS_EXT(s, vkCmdPushDescriptorSetWithTemplateKHR)
    (s.commands, templateOf(s, {}, kEntries), s.layout, 1, vectors(s, {4, 5, 6}).data());
    run(s, measure);
  });
}

TEST_P(RobustDescriptors, DynamicOffsetsAndWholeSizes) {
  expectStores({66, 0, 130, 0, 1024, 0}, [](Studio& s) {
    constexpr auto kDynamic = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
    VkDescriptorSetLayout layout =
        s.setLayout({{0, kDynamic, 1, kEveryStage}, {1, kStorage, 1, kEveryStage}});
    useLayout(s, layout);
    VkDescriptorSet set = allocateSet(s, layout, {{kDynamic, 1}, {kStorage, 1}});
    VkBuffer buffer = counting(s).handle;
    update(s, writing(set, 0, 0, {{buffer, 0, 8}}, kDynamic));
    update(s, writing(set, 1, 0, {{buffer, 3840, VK_WHOLE_SIZE}}, kStorage));
    for (const uint32_t offset : {256, 512}) {
      bindSet(s, set, {offset});
      run(s, R"(layout(set = 1, binding = 0) buffer A { uint words[]; };
                void main() { put(words[1]); put(words[2]); })");
    }
    run(s, R"(layout(set = 1, binding = 1) buffer A { uint words[]; };
              void main() { put(words[63]); put(words[64]); })");
  });
}

TEST_P(RobustDescriptors, TheApplicationKeepsAllItsSets) {
  expectStores({1, 0}, [](Studio& s) {
    const uint32_t count =
        std::min(s.objects.owner().instance().limits().maxBoundDescriptorSets, 7U);
    VkDescriptorSetLayout layout = s.setLayout({{0, kUniform, 1, kEveryStage}});
    std::vector layouts(count, layout);
    layouts[0] = s.storesLayout;
    s.layout = s.pipelineLayout(layouts);
    VkDescriptorSet set = s.set(layout, kUniform, vectors(s, {1})[0]);
    vkCmdBindDescriptorSets(s.commands, VK_PIPELINE_BIND_POINT_COMPUTE, s.layout, count - 1, 1,
                            &set, 0, nullptr);
    run(s,
        "layout(set = " + std::to_string(count - 1) + R"(, binding = 0) uniform A { uvec4 v[2]; };
      void main() { put(v[0].x); put(v[1].x); })");
  });
}

// Lavapipe 22.3 has no descriptor indexing, and SwiftShader none for buffers that are robust.
using RobustIndexing = RobustTest;
#if LAVAPIPE_IS_CURRENT()
UNDERPASS_ON(RobustIndexing, Platform::Played, Platform::OwnStages, Platform::SwiftShader);
#else
UNDERPASS_ON(RobustIndexing, Platform::SwiftShader);
#endif

TEST_P(RobustIndexing, VariableCountsAndUpdatesAfterBinding) {
  const bool isLate = onLavapipe();
  for (const uint32_t most : {8, isLate ? 5000 : 12}) {
    expectStores({1, 0, 2, 0, 0, 0, 3, 0}, [&](Studio& s) {
      const VkFlags late = isLate ? VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT : 0;
      const VkDescriptorSetLayoutBinding bindings[] = {
          {0, kUniform, 1, VK_SHADER_STAGE_COMPUTE_BIT},
          {1, kStorage, most, VK_SHADER_STAGE_COMPUTE_BIT}};
      const VkDescriptorBindingFlags flags[] = {
          0, late | VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT |
                 VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT};
      const VkDescriptorSetLayoutBindingFlagsCreateInfo flagged{
          VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, nullptr, 2, flags};
      VkDescriptorSetLayout layout = s.objects.create(
          vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
          {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, &flagged,
           late ? VkFlags{VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT} : 0, 2,
           bindings});
      useLayout(s, layout);
      const uint32_t count = most - 1;
      const VkDescriptorSetVariableDescriptorCountAllocateInfo variable{
          VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO, nullptr, 1,
          &count};
      VkDescriptorSet set = allocateSet(
          s, layout, {{kUniform, 1}, {kStorage, most}},
          late ? VkFlags{VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT} : 0, &variable);
      update(s, writing(set, 0, 0, vectors(s, {1})));
      auto fill = [&] {
        VkBuffer buffer = counting(s).handle;
        update(s, writing(set, 1, count - 3, {{buffer, 0, 8}, {VK_NULL_HANDLE, 0, VK_WHOLE_SIZE}},
                          kStorage));
        const VkDescriptorBufferInfo last{buffer, 0, 12};
        vkUpdateDescriptorSetWithTemplate(
            s.objects.device(), set, templateOf(s, layout, {{1, count - 1, 1, kStorage, 0, kInfo}}),
            &last);
      };
      if (!late) fill();
      bindSet(s, set);
      s.push({static_cast<int32_t>(count - 3)});
      run(s, R"(
        #extension GL_EXT_nonuniform_qualifier : require
        layout(set = 1, binding = 0) uniform A { uvec4 v[2]; };
        layout(set = 1, binding = 1) buffer B { uint words[]; } all[];
        void main() {
          put(v[0].x);
          put(v[1].x);
          for (int i = 0; i < 3; ++i) {
            put(all[push.a + i].words[1 + i / 2]);
            put(all[push.a + i].words[2 + i / 2]);
          }
        })");
      if (late) fill();
    });
  }
}

}  // namespace
}  // namespace underpass::test
