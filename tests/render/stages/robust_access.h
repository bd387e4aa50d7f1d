// What the tests of robustness2 share. They state each result, since the specification does.
#pragma once

#include "tests/render/stages/studio.h"

namespace underpass::test {

using Words = std::vector<uint32_t>;

constexpr VkShaderStageFlags kEveryStage =
    VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_COMPUTE_BIT;

// One descriptor of set 1, whose binding is its place in a list.
struct Descriptor {
  VkDescriptorType type;
  VkDescriptorBufferInfo buffer{};
  VkDescriptorImageInfo image{};
  VkBufferView texels{};

  VkWriteDescriptorSet writeTo(VkDescriptorSet set, uint32_t binding, uint32_t element = 0) const {
    return {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            nullptr,
            set,
            binding,
            element,
            1,
            type,
            &image,
            &buffer,
            &texels};
  }
};

class RobustTest : public StageTest {
 protected:
  static Stack robust();
  // On the platform. `stores` is what the shaders must leave at the start of `stores[]`.
  static void expectStores(const Words& stores, const Script& script,
                           const Stack& stack = robust());
};

#define UNDERPASS_ON_LAX_DRIVERS(suite) \
  UNDERPASS_ON(suite, Platform::Played, Platform::OwnStages, Platform::SwiftShader)

// 1,024 words that count from `first`, for any use.
Buffer counting(Studio& s, uint32_t first = 1);
Words wordsOf(const Buffer& buffer, size_t count);

VkDescriptorSet allocateSet(Studio& s, VkDescriptorSetLayout layout,
                            const std::vector<VkDescriptorPoolSize>& sizes,
                            VkDescriptorPoolCreateFlags flags = 0, const void* chain = nullptr);
// Has the studio's layout hold this one as set 1.
void useLayout(Studio& s, VkDescriptorSetLayout layout);
void bindSet(Studio& s, VkDescriptorSet set, const Words& offsets = {});
void bindDescriptors(Studio& s, const std::vector<Descriptor>& descriptors);
// One invocation, in which `put(x)` appends a word, or a uvec4, to the stores. `zero` is a 0 that
// no compiler knows.
VkPipeline putting(Studio& s, const std::string& source);
void run(Studio& s, VkPipeline pipeline);
inline void run(Studio& s, const std::string& source) { run(s, putting(s, source)); }

}  // namespace underpass::test
