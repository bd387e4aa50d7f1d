// What shaders get from accesses that are out of range, and from null descriptors.

#include "tests/render/stages/robust_access.h"
#include "tests/support/mesa.h"

namespace underpass::test {
namespace {

using RobustAccess = RobustTest;
UNDERPASS_ON_LAX_DRIVERS(RobustAccess);

constexpr auto kUniform = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
constexpr auto kStorage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
constexpr auto kCombined = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;

VkSampler sampler(Studio& s) {
  return s.objects.create(vkCreateSampler, vkDestroySampler,
                          {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .maxLod = 8});
}

VkBufferView texelsOf(Studio& s, const Buffer& buffer, VkFormat format, VkDeviceSize range) {
  return s.objects.create(
      vkCreateBufferView, vkDestroyBufferView,
      {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, buffer.handle, format, 0, range});
}

// Four texels square, with two layers, and 7 in each component.
Image sevens(Studio& s, VkFormat format, uint32_t levels, VkImageUsageFlags usage,
             VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT) {
  const Image image = s.objects.image(format, 4, levels, samples, usage, 2);
  s.fill(image, {.uint32 = {7, 7, 7, 7}});
  return image;
}

TEST_P(RobustAccess, UniformBuffersEndAtTheirRange) {
  expectStores(
      {9, 10, 11, 12, 0, 0, 0, 0, 12, 0, 0, 0, /* matrices */ 1, 5, 9, 0, 0, 0, 0, 0, 4, 0},
      [](Studio& s) {
        const Descriptor shortened{kUniform, {counting(s).handle, 0, 48}};
        bindDescriptors(s, {shortened, shortened, {kUniform, {shortened.buffer.buffer, 0, 16}}});
        run(s, R"(
      layout(set = 1, binding = 0) uniform A { uvec4 v[16]; };
      layout(set = 1, binding = 1) uniform B { mat4 columns; };
      layout(set = 1, binding = 2, row_major) uniform C { mat4 rows; };
      void main() {
        put(v[2]);
        put(v[3]);
        for (int i = 2; i < 5; ++i) put(v[zero + i].w);
        put(v[zero + (1 << 28)].x);  // Its offset wraps round to 0.
        mat4 whole = columns;
        put(floatBitsToUint(transpose(whole)[0]));
        put(floatBitsToUint(rows[0]));
        put(floatBitsToUint(rows[3][0]));
        put(floatBitsToUint(rows[zero][1]));
      })");
      });
}

TEST_P(RobustAccess, StorageBuffersEndAtTheirRange) {
  expectStores({3, 4, 0, 0, 0, 4, 0, 0, 3, 0}, [](Studio& s) {
    const Buffer buffer = counting(s);
    bindDescriptors(s, {{kStorage, {buffer.handle, 0, 16}}, {kStorage, {buffer.handle, 0, 20}}});
    run(s, R"(
      struct Pair { uint a, b; };
      layout(set = 1, binding = 0) coherent buffer A { uint first; uint rest[]; };
      layout(set = 1, binding = 1) coherent buffer B { Pair pairs[]; };
      uint at(int i) { return rest[i]; }
      void main() {
        put(rest.length());
        put(at(2));
        put(at(3));
        put(at(zero - 1));
        put(at(zero + (1 << 30)));
        put(atomicAdd(rest[2], 10));
        put(atomicAdd(rest[3], 100));
        rest[zero + 7] = 55;
        pairs[2] = Pair(3, 66);
        put(pairs[3].a);
        Pair half_ = pairs[zero + 2];
        put(half_.a);
        put(half_.b);
      })");
    s.flush();
    EXPECT_EQ(wordsOf(buffer, 10), (Words{1, 2, 3, 14, 3, 6, 7, 8, 9, 10}));
  });
}

TEST_P(RobustAccess, TexelBuffersEndAtTheirRange) {
  expectStores({7, 8, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0}, [](Studio& s) {
    const Buffer buffer = counting(s);
    const Buffer written = counting(s);
    constexpr auto kRead = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    bindDescriptors(
        s, {{.type = kRead, .texels = texelsOf(s, buffer, VK_FORMAT_R32G32_UINT, 32)},
            {.type = kRead, .texels = texelsOf(s, buffer, VK_FORMAT_R32G32B32A32_UINT, 32)},
            {.type = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
             .texels = texelsOf(s, written, VK_FORMAT_R32_UINT, 8)}});
    run(s, R"(
      layout(set = 1, binding = 0) uniform usamplerBuffer two;
      layout(set = 1, binding = 1) uniform usamplerBuffer four;
      layout(set = 1, binding = 2, r32ui) uniform uimageBuffer one;
      void main() {
        put(texelFetch(two, 3));
        put(texelFetch(two, 4));
        put(texelFetch(four, zero - 1));
        put(imageLoad(one, 2));
        put(imageAtomicAdd(one, 2, 100u));
        imageStore(one, 3, uvec4(55));
        imageStore(one, 0, uvec4(9));
      })");
    s.flush();
    EXPECT_EQ(wordsOf(written, 4), (Words{9, 2, 3, 4}));
  });
}

TEST_P(RobustAccess, ImagesEndAtTheirEdges) {
  Image opaque, clear, stored, sampled;
  const Outcome outcome = perform(robust(), [&](Studio& s) {
    opaque = sevens(s, VK_FORMAT_R8G8_UINT, 2, VK_IMAGE_USAGE_SAMPLED_BIT);
    clear = sevens(s, VK_FORMAT_R8G8B8A8_UINT, 1, VK_IMAGE_USAGE_SAMPLED_BIT);
    stored = sevens(s, VK_FORMAT_R32_UINT, 1, VK_IMAGE_USAGE_STORAGE_BIT);
    sampled = sevens(s, VK_FORMAT_R8G8_UINT, 1, VK_IMAGE_USAGE_SAMPLED_BIT, VK_SAMPLE_COUNT_4_BIT);
    VkImageView swizzled =
        s.objects.create(vkCreateImageView, vkDestroyImageView,
                         {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                          .image = opaque.handle,
                          .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                          .format = VK_FORMAT_R8G8_UINT,
                          .components = {VK_COMPONENT_SWIZZLE_A, VK_COMPONENT_SWIZZLE_ONE,
                                         VK_COMPONENT_SWIZZLE_R, VK_COMPONENT_SWIZZLE_G},
                          .subresourceRange = opaque.range});
    s.bindStores(s.freshStores(), VK_PIPELINE_BIND_POINT_COMPUTE);
    auto of = [&, one = sampler(s)](VkImageView view, VkDescriptorType type = kCombined) {
      return Descriptor{.type = type, .image = {one, view, VK_IMAGE_LAYOUT_GENERAL}};
    };
    bindDescriptors(s, {of(opaque.view), of(clear.view), of(swizzled), of(sampled.view),
                        of(stored.view, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE)});
    run(s, R"(
      layout(set = 1, binding = 0) uniform usampler2DArray opaque;
      layout(set = 1, binding = 1) uniform usampler2DArray clear;
      layout(set = 1, binding = 2) uniform usampler2DArray swizzled;
      layout(set = 1, binding = 3) uniform usampler2DMSArray samples;
      layout(set = 1, binding = 4, r32ui) coherent uniform uimage2DArray stored;
      void digits(uvec4 v) { put(10000 + v.x * 1000 + v.y * 100 + v.z * 10 + v.w); }
      void fetch(usampler2DArray image, ivec3 at, int level) { digits(texelFetch(image, at, level + zero)); }
      void main() {
        fetch(opaque, ivec3(3, 3, 1), 0);
        fetch(opaque, ivec3(4, 3, 1), 0);
        fetch(opaque, ivec3(0, -1, 1), 0);
        fetch(opaque, ivec3(0, 0, 2), 0);
        fetch(opaque, ivec3(1, 1, 0), 1);
        fetch(opaque, ivec3(2, 1, 0), 1);
        fetch(opaque, ivec3(0), 2);
        fetch(opaque, ivec3(0), -1);
        fetch(clear, ivec3(4), 0);
        fetch(swizzled, ivec3(4), 0);
        digits(texelFetchOffset(opaque, ivec3(4, 0, 0), 0, ivec2(-1, 0)));
        digits(texelFetchOffset(opaque, ivec3(3, 0, 0), 0, ivec2(1, 0)));
        digits(texelFetch(samples, ivec3(3, 3, 1), 3));
        digits(texelFetch(samples, ivec3(3, 3, 1), 4));
        imageStore(stored, ivec3(4, 3, 1), uvec4(5));
        put(imageAtomicAdd(stored, ivec3(3, 3, 2), 1u));
        digits(imageLoad(stored, ivec3(3, 3, 1)));
        digits(imageLoad(stored, ivec3(3, 4, 1)));
      })");
  });
  const Words expected{17,    17701, 10001, 10001, 10001, 17701, 10001, 10001, 10001,
                       10000, 11100, 17701, 10001, 17701, 10001, 0,     17001, 10001};
  EXPECT_EQ(Words(outcome.buffers.at(0).begin(), outcome.buffers.at(0).begin() + 18), expected);
}

TEST_P(RobustAccess, NullBuffersAreEmpty) {
  Stack unchecked = robust();
  unchecked.settings["DISABLE"] = "robust_buffer_access2";
  for (const Stack& each : {robust(), unchecked}) {
    expectStores(
        Words(15),
        [](Studio& s) {
          const VkDescriptorBufferInfo null{VK_NULL_HANDLE, 0, VK_WHOLE_SIZE};
          bindDescriptors(s, {{kUniform, null}, {kStorage, null}, {kUniform, null}});
          run(s, R"(
      layout(set = 1, binding = 0) uniform A { uvec4 v[4096]; };
      layout(set = 1, binding = 1) coherent buffer B { uint words[]; };
      layout(set = 1, binding = 2) uniform C { uvec4 after; };
      void main() {
        words[0] = 5;
        put(atomicAdd(words[1], 6));
        put(words[0] + words[1]);
        put(words.length());
        put(v[0]);
        put(v[zero + 4095]);
        memoryBarrier();
        put(after);
      })");
        },
        each);
  }
}

// Without partially bound descriptors, validation holds a stand-in to the type that a shader
// declares.
TEST_P(RobustAccess, NullImagesAreEmpty) {
  Stack checked = robust();
  checked.validation = checked.synchronizationValidation = LAVAPIPE_IS_CURRENT() || !onLavapipe();
  expectStores(
      Words(12),
      [](Studio& s) {
        const Descriptor null{.type = kCombined, .image = {sampler(s)}};
        bindDescriptors(s, {null,
                            null,
                            null,
                            null,
                            {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE},
                            {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER},
                            {VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER}});
        run(s, R"(
      layout(set = 1, binding = 0) uniform samplerCubeArray cubes;
      layout(set = 1, binding = 1) uniform isampler3D volume;
      layout(set = 1, binding = 2) uniform sampler2DShadow shadow;
      layout(set = 1, binding = 3) uniform sampler2DMS samples;
      layout(set = 1, binding = 4, r32ui) coherent uniform uimage1DArray stored;
      layout(set = 1, binding = 5) uniform isamplerBuffer texels;
      layout(set = 1, binding = 6, r32ui) coherent uniform uimageBuffer storedTexels;
      void main() {
        imageStore(stored, ivec2(0), uvec4(5));
        imageStore(storedTexels, 0, uvec4(5));
        put(floatBitsToUint(textureLod(cubes, vec4(1), 0).x));
        put(floatBitsToUint(textureGather(cubes, vec4(1)).x));
        put(textureSize(cubes, 0).x);
        put(texelFetch(volume, ivec3(0), 0).x);
        put(textureQueryLevels(volume));
        put(floatBitsToUint(textureLod(shadow, vec3(0), 0)));
        put(textureSamples(samples) + textureSize(samples).x);
        put(imageAtomicAdd(stored, ivec2(0), 1u));
        put(imageLoad(stored, ivec2(0)).x + imageSize(stored).x);
        put(texelFetch(texels, 0).x);
        put(textureSize(texels));
        put(imageLoad(storedTexels, 0).x);
      })");
      },
      checked);
}

using RobustPointers = RobustTest;
UNDERPASS_ON(RobustPointers, Platform::OwnStages);

// A pointer is chosen, kept in a variable, handed to a function and returned by it, and moved on.
TEST_P(RobustPointers, KeepTheirRange) {
  expectStores({102, 0}, [](Studio& s) {
    bindDescriptors(
        s, {{kStorage, {counting(s).handle, 0, 64}}, {kStorage, {counting(s, 101).handle, 0, 8}}});
    run(s, s.objects.computePipeline(assemble(R"(
      OpCapability Shader
      OpCapability VariablePointers
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main"
      OpExecutionMode %main LocalSize 1 1 1
      OpDecorate %array ArrayStride 4
      OpDecorate %word ArrayStride 4
      OpDecorate %block Block
      OpMemberDecorate %block 0 Offset 0
      OpDecorate %stores DescriptorSet 0
      OpDecorate %stores Binding 0
      OpDecorate %long DescriptorSet 1
      OpDecorate %long Binding 0
      OpDecorate %short DescriptorSet 1
      OpDecorate %short Binding 1
      %void = OpTypeVoid
      %bool = OpTypeBool
      %uint = OpTypeInt 32 0
      %array = OpTypeRuntimeArray %uint
      %block = OpTypeStruct %array
      %buffer = OpTypePointer StorageBuffer %block
      %word = OpTypePointer StorageBuffer %uint
      %holder = OpTypePointer Function %word
      %entry = OpTypeFunction %void
      %step = OpTypeFunction %word %word
      %u0 = OpConstant %uint 0
      %u1 = OpConstant %uint 1
      %u2 = OpConstant %uint 2
      %stores = OpVariable %buffer StorageBuffer
      %long = OpVariable %buffer StorageBuffer
      %short = OpVariable %buffer StorageBuffer
      %next = OpFunction %word None %step
      %given = OpFunctionParameter %word
      %inNext = OpLabel
      %moved = OpPtrAccessChain %word %given %u1
      OpReturnValue %moved
      OpFunctionEnd
      %main = OpFunction %void None %entry
      %start = OpLabel
      %kept = OpVariable %holder Function
      %count = OpAccessChain %word %stores %u0 %u0
      %none = OpLoad %uint %count
      %isFirst = OpIEqual %bool %none %u0
      %a = OpAccessChain %word %long %u0 %u0
      %b = OpAccessChain %word %short %u0 %u0
      %chosen = OpSelect %word %isFirst %b %a
      OpSelectionMerge %joined None
      OpBranchConditional %isFirst %taken %joined
      %taken = OpLabel
      OpBranch %joined
      %joined = OpLabel
      %merged = OpPhi %word %chosen %taken %a %start
      OpStore %kept %merged
      %back = OpLoad %word %kept
      %second = OpFunctionCall %word %next %back
      %third = OpFunctionCall %word %next %second
      %inside = OpLoad %uint %second
      %outside = OpLoad %uint %third
      %to1 = OpAccessChain %word %stores %u0 %u1
      %to2 = OpAccessChain %word %stores %u0 %u2
      OpStore %to1 %inside
      OpStore %to2 %outside
      OpStore %count %u2
      OpReturn
      OpFunctionEnd)",
                                              3),
                                     s.layout));
  });
}

TEST_P(RobustAccess, HoldsInEveryStage) {
  const std::string read = R"(
    layout(set = 1, binding = 0) uniform A { uvec4 v[16]; };
    layout(set = 1, binding = 1) readonly buffer B { uint words[]; };
    float digits() { return v[push.a].x + v[push.a + 1].x + 2 * (words[push.a] + words[push.a + 1]); }
  )";
  const std::string vertex = read + R"(
    layout(location = 0) in vec4 value;
    layout(location = 0) out vec4 color;
    void main() { gl_Position = at(value.xy); gl_PointSize = 1; color = vec4(digits(), 0, 0, 1); })";
  const Recipe plain{.vertex = vertex, .fragment = read + R"(
    layout(location = 0) flat in vec4 color;
    layout(location = 0) out vec4 result;
    void main() { result = color + vec4(0, 0, 100 * digits(), 0); })"};
  Recipe geometry = plain;
  geometry.geometry =
      read + geometryShader("points", "points, max_vertices = 1",
                            "void main() { put(vec2(5.5), colors[0] + vec4(0, digits(), 0, 0)); }");
  Recipe patches = plain;
  patches.patchSize = 1;
  patches.control = read + R"(
    layout(vertices = 1) out;
    layout(location = 0) in vec4 colors[];
    layout(location = 0) out vec4 color[];
    void main() {
      color[gl_InvocationID] = colors[0] + vec4(0, digits(), 0, 0);
      gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = 1;
    })";
  patches.evaluation = read + R"(
    layout(isolines, point_mode) in;
    layout(location = 0) in vec4 colors[];
    layout(location = 0) out vec4 color;
    void main() {
      gl_Position = at(vec2(5.5 + 4 * gl_TessCoord.x, 5.5));
      gl_PointSize = 1;
      color = colors[0] + vec4(0, 10 * digits(), 0, 0);
    })";
  const Outcome outcome = perform(robust(), [&](Studio& s) {
    const Buffer buffer = counting(s);
    bindDescriptors(s, {{kUniform, {buffer.handle, 0, 16}}, {kStorage, {buffer.handle, 0, 4}}});
    s.beginPass();
    for (const Recipe& recipe : {plain, geometry, patches}) {
      s.band("");
      s.use(recipe);
      s.draw(1);
    }
    s.endPass();
  });
  std::vector<Vec4> drawn = outcome.pixels;
  std::erase(drawn, Vec4{});
  EXPECT_EQ(drawn,
            (std::vector<Vec4>{{3, 0, 300, 1}, {3, 3, 300, 1}, {3, 33, 300, 1}, {3, 33, 300, 1}}));
}

using RobustPipelines = RobustTest;
UNDERPASS_ON(RobustPipelines, Platform::SwiftShader);

TEST_P(RobustPipelines, AskForWhatTheDeviceDoesNotEnable) {
  Stack byPipeline = stack();
  byPipeline.robustPipelines = true;
  expectStores(
      {1, 0},
      [](Studio& s) {
        bindDescriptors(s, {{kUniform, {counting(s).handle, 0, 16}}});
        const VkPipelineRobustnessCreateInfoEXT exact{
            .sType = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
            .uniformBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2_EXT};
        const Spirv code = compileGlsl(Stage::Compute, R"(#version 450
      layout(binding = 0) buffer Stores { uint stores[]; };
      layout(set = 1, binding = 0) uniform A { uvec4 v[2]; };
      void main() { stores[0] = 2; stores[1] = v[0].x; stores[2] = v[1].x; })");
        VkComputePipelineCreateInfo info{
            .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
            .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                      .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                      .module = s.objects.module(code),
                      .pName = "main"},
            .layout = s.layout};
        auto create = [&] {
          VkPipeline made{};
          UNDERPASS_CHECK(
              vkCreateComputePipelines(s.objects.device(), {}, 1, &info, nullptr, &made));
          return s.objects.own(made, vkDestroyPipeline);
        };
        create();
        EXPECT_EQ(journal().pipelines.back().at(0).code, code);
        info.pNext = &exact;
        run(s, create());
        EXPECT_NE(journal().pipelines.back().at(0).code, code);
      },
      byPipeline);
}

}  // namespace
}  // namespace underpass::test
