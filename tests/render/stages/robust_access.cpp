#include "tests/render/stages/robust_access.h"

#include <cstring>
#include <numeric>

namespace underpass::test {

Stack RobustTest::robust() {
  Stack robust = stack();
  robust.robust = true;
  return robust;
}

void RobustTest::expectStores(const Words& stores, const Script& script, const Stack& stack) {
  const Outcome outcome = perform(stack, [&](Studio& s) {
    s.bindStores(s.freshStores(), VK_PIPELINE_BIND_POINT_COMPUTE);
    script(s);
  });
  // The first word counts the others.
  const Words& all = outcome.buffers.at(0);
  EXPECT_EQ(Words(all.begin() + 1, all.begin() + 1 + std::min<size_t>(all[0], all.size() - 1)),
            stores);
}

Buffer counting(Studio& s, uint32_t first) {
  Words words(1024);
  std::iota(words.begin(), words.end(), first);
  return s.objects.bufferOf(
      words, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                 VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                 VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
}

Words wordsOf(const Buffer& buffer, size_t count) {
  Words words(count);
  std::memcpy(words.data(), buffer.bytes.data(), count * sizeof(uint32_t));
  return words;
}

VkDescriptorSet allocateSet(Studio& s, VkDescriptorSetLayout layout,
                            const std::vector<VkDescriptorPoolSize>& sizes,
                            VkDescriptorPoolCreateFlags flags, const void* chain) {
  const VkDescriptorSetAllocateInfo allocation{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, chain,
      s.objects.create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                       {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, flags, 1,
                        static_cast<uint32_t>(sizes.size()), sizes.data()}),
      1, &layout};
  VkDescriptorSet set{};
  UNDERPASS_CHECK(vkAllocateDescriptorSets(s.objects.device(), &allocation, &set));
  return set;
}

void useLayout(Studio& s, VkDescriptorSetLayout layout) {
  s.layout = s.pipelineLayout({s.storesLayout, layout});
}

void bindSet(Studio& s, VkDescriptorSet set, const Words& offsets) {
  for (const auto point : {VK_PIPELINE_BIND_POINT_COMPUTE, VK_PIPELINE_BIND_POINT_GRAPHICS}) {
    vkCmdBindDescriptorSets(s.commands, point, s.layout, 1, 1, &set, offsets.size(),
                            offsets.data());
  }
}

void bindDescriptors(Studio& s, const std::vector<Descriptor>& descriptors) {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  std::vector<VkDescriptorPoolSize> sizes;
  for (const Descriptor& it : descriptors) {
    bindings.push_back({static_cast<uint32_t>(sizes.size()), it.type, 1, kEveryStage});
    sizes.push_back({it.type, 1});
  }
  VkDescriptorSetLayout layout = s.setLayout(bindings);
  useLayout(s, layout);
  VkDescriptorSet set = allocateSet(s, layout, sizes);
  for (uint32_t i = 0; i < descriptors.size(); ++i) {
    const VkWriteDescriptorSet write = descriptors[i].writeTo(set, i);
    vkUpdateDescriptorSets(s.objects.device(), 1, &write, 0, nullptr);
  }
  bindSet(s, set);
}

VkPipeline putting(Studio& s, const std::string& source) {
  return s.computePipeline(R"(
    #define zero push.a
    void put(uint x) { stores[++stores[0]] = x; }
    void put(uvec4 v) { put(v.x); put(v.y); put(v.z); put(v.w); }
  )" + source);
}

void run(Studio& s, VkPipeline pipeline) {
  vkCmdBindPipeline(s.commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdDispatch(s.commands, 1, 1, 1);
  s.barrier(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
            VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
            VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
}

}  // namespace underpass::test
