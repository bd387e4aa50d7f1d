// The application's state and command buffers, around passes that the layer holds back.

#include "tests/render/stages/studio.h"

namespace underpass::test {
namespace {

using CommandBuffers = StageTest;
UNDERPASS_ON_ALL(CommandBuffers);
using PushDescriptors = StageTest;
UNDERPASS_ON_LAVAPIPE(PushDescriptors);

constexpr auto kGraphics = VK_PIPELINE_BIND_POINT_GRAPHICS;
constexpr auto kStrip = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
constexpr VkRenderingFlags kSecondaries = VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT;

Recipe listed() { return {.geometry = ledger("triangles"), .topology = kStrip}; }

// 256 bytes apart, the numbers 1, 2, 3 and so on.
VkBuffer uniforms(Studio& s) {
  std::vector<float> values(64 * 8);
  for (size_t i = 0; i < 8; ++i) values[64 * i] = 1.0f + i;
  return s.objects.bufferOf(values, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT).handle;
}

TEST_P(CommandBuffers, NativeDrawsKeepTheirStateBetweenEmulatedOnes) {
  compare([](Studio& s) {
    Recipe plain{
        .topology = kStrip,
        .dynamic = {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE,
                    VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE, VK_DYNAMIC_STATE_SCISSOR,
                    VK_DYNAMIC_STATE_CULL_MODE}};
    Recipe emulated = plain;
    emulated.geometry = ledger("triangles");
    const VkPipeline pipelines[] = {s.pipeline(plain), s.pipeline(emulated)};
    const VkDeviceSize offset = 32, stride = 48;
    vkCmdBindVertexBuffers2(s.commands, 0, 1, &s.zigzag.handle, &offset, nullptr, &stride);
    s.bindIndices({0, 1, 2, 3, ~0u, 4, 5, 6, 7, 8}, VK_INDEX_TYPE_UINT16);
    vkCmdSetPrimitiveTopology(s.commands, kStrip);
    vkCmdSetPrimitiveRestartEnable(s.commands, VK_TRUE);
    vkCmdSetCullMode(s.commands, VK_CULL_MODE_NONE);
    const VkRect2D scissor{{1, 0}, {40, kHeight}};
    vkCmdSetScissor(s.commands, 0, 1, &scissor);
    s.band("set before the first pass");
    for (int pass = 0; pass < 2; ++pass) {
      s.beginPass();
      for (int i = 0; i < 4; ++i) {
        // The last push is the one that the next pass starts with.
        s.bind(pipelines[i % 2]);
        vkCmdDrawIndexed(s.commands, 10, 1, 0, 0, 0);
        s.band("after draw " + std::to_string(i));
      }
      s.endPass();
    }
    s.beginPass();
    s.bind(pipelines[0]);
    vkCmdDrawIndexed(s.commands, 10, 1, 0, 0, 0);
    s.endPass();
  });
}

TEST_P(CommandBuffers, StateSetAfterTheLastDrawReachesTheNextPass) {
  compare([](Studio& s) {
    VkPipeline later = s.pipeline({.topology = kStrip, .dynamic = {VK_DYNAMIC_STATE_SCISSOR}});
    s.use({.topology = kStrip, .dynamic = {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY}});
    s.beginPass();
    s.band("adjacency, in compute");
    vkCmdSetPrimitiveTopology(s.commands, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY);
    s.bindIndices({0, 9, 1, 9, 4, 9});
    vkCmdDrawIndexed(s.commands, 6, 1, 0, 0, 0);
    const VkRect2D scissor{{5, 0}, {9, kHeight}};
    vkCmdSetScissor(s.commands, 0, 1, &scissor);
    s.endPass();
    s.beginPass();
    s.band("the scissor");
    s.bind(later);
    s.draw(12);
    s.endPass();
  });
}

TEST_P(CommandBuffers, EverySetAndEveryPushByte) {
  compare([](Studio& s) {
    const uint32_t last = sharedDevice(stack()).instance().limits().maxBoundDescriptorSets - 1;
    constexpr auto kDynamic = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    VkDescriptorSetLayout ofVertex = s.setLayout({{0, kDynamic, 1, VK_SHADER_STAGE_VERTEX_BIT}});
    VkDescriptorSetLayout ofGeometry =
        s.setLayout({{0, kDynamic, 1, VK_SHADER_STAGE_GEOMETRY_BIT}});
    std::vector<VkDescriptorSetLayout> layouts(last + 1, ofGeometry);
    layouts[0] = s.storesLayout;
    layouts[1] = ofVertex;
    std::string blocks, sum = "0";
    for (uint32_t set = 2; set <= last; ++set) {
      const std::string n = std::to_string(set);
      blocks.append("layout(set = ").append(n).append(", binding = 0) uniform U").append(n);
      blocks.append(" { float u").append(n).append("; };\n");
      sum.append(" + u").append(n).append(" * ").append(n);
    }
    const Recipe full{.vertex = R"(
          layout(location = 0) in vec4 value;
          layout(set = 1, binding = 0) uniform U { float u; };
          layout(location = 0) out vec4 color;
          void main() { gl_Position = value; gl_PointSize = 1; color = vec4(u + push.rest[27]); })",
                      .geometry = geometryShader("points", "points, max_vertices = 1", blocks + R"(
          void main() {
            int i = gl_PrimitiveIDIn;
            put(vec2(i, 0) + 0.5, vec4(colors[0].r, push.rest[i], )" + sum + ", 1)); }"),
                      .layout = s.pipelineLayout(layouts)};
    VkPipeline pipeline = s.pipeline(full);
    VkPipeline withOneSet = s.pipeline({.geometry = ledger("points")});

    std::vector<VkDescriptorSet> sets;
    std::vector<uint32_t> offsets;
    for (uint32_t set = 1; set <= last; ++set) {
      sets.push_back(s.set(layouts[set], kDynamic, {uniforms(s), 0, 4}));
      offsets.push_back(set % 8 * 256);
    }
    s.bindStores(s.objects.buffer(4, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT));
    vkCmdBindDescriptorSets(s.commands, kGraphics, full.layout, 1, last, sets.data(), last,
                            offsets.data());
    std::vector<int32_t> values(31);
    for (int i = 0; i < 31; ++i) values[i] = i * i;
    s.push(values);
    s.beginPass();
    for (VkPipeline next : {pipeline, withOneSet, pipeline}) {
      s.band("bound once");
      s.bind(next);
      s.draw(28);
    }
    s.band("another offset for the last set");
    const uint32_t zero = 0;
    vkCmdBindDescriptorSets(s.commands, kGraphics, full.layout, last, 1, &sets.back(), 1, &zero);
    s.draw(28);
    s.endPass();
  });
}

TEST_P(PushDescriptors, AndTheirTemplates) {
  compare([](Studio& s) {
    constexpr auto kUniform = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    VkDescriptorSetLayout pushed =
        s.setLayout({{0, kUniform, 1, VK_SHADER_STAGE_GEOMETRY_BIT},
                     {1, kUniform, 1, VK_SHADER_STAGE_GEOMETRY_BIT}},
                    VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR);
    VkPipelineLayout layout = s.pipelineLayout({s.storesLayout, pushed});
    s.use({.geometry = geometryShader("points", "points, max_vertices = 1", R"(
             layout(set = 1, binding = 0) uniform A { float a; };
             layout(set = 1, binding = 1) uniform B { float b; };
             void main() { put(vec2(0.5), vec4(a, b, colors[0].b, 1)); })"),
           .layout = layout});
    VkDescriptorBufferInfo buffers[] = {{uniforms(s), 0, 4}, {uniforms(s), 256, 4}};
    const auto pushOne = [&](uint32_t binding) {
      const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                       .dstBinding = binding,
                                       .descriptorCount = 1,
                                       .descriptorType = kUniform,
                                       .pBufferInfo = &buffers[binding]};
      UNDERPASS_EXT(s, vkCmdPushDescriptorSetKHR)(s.commands, kGraphics, layout, 1, 1, &write);
      buffers[binding].offset += 512;
    };
    pushOne(0);
    pushOne(1);
    s.beginPass();
    s.band("pushed before the pass");
    s.draw(1);
    s.band("one binding pushed again");
    pushOne(1);
    s.draw(1);

    const VkDescriptorUpdateTemplateEntry entries[] = {{0, 0, 1, kUniform, sizeof(buffers[0])},
                                                       {1, 0, 1, kUniform, 0}};
    VkDescriptorUpdateTemplate swapped =
        s.objects.create(vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate,
                         {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
                          .descriptorUpdateEntryCount = 2,
                          .pDescriptorUpdateEntries = entries,
                          .templateType = VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR,
                          .descriptorSetLayout = pushed,
                          .pipelineBindPoint = kGraphics,
                          .pipelineLayout = layout,
                          .set = 1});
    s.band("a template, whose data then changes");
    UNDERPASS_EXT(s, vkCmdPushDescriptorSetWithTemplateKHR)
    (s.commands, swapped, layout, 1, buffers);
    buffers[0].offset = buffers[1].offset = 0;
    s.draw(1);
    s.endPass();
  });
}

TEST_P(CommandBuffers, SubpassesAndSecondaries) {
  compare(
      [](Studio& s) {
        const auto drawIn = [&](uint32_t subpass) {
          Recipe recipe = listed();
          recipe.subpass = subpass;
          s.use(recipe);
          s.band("subpass " + std::to_string(subpass));
          s.draw(9 + subpass);
        };
        VkCommandBuffer secondary = s.secondary([&] { drawIn(1); }, 1);
        s.beginPass();
        drawIn(0);
        vkCmdNextSubpass(s.commands, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
        vkCmdExecuteCommands(s.commands, 1, &secondary);
        s.endPass();
      },
      {.subpasses = 2});
}

TEST_P(CommandBuffers, SecondariesRunInOrderAndMoreThanOnce) {
  compare([](Studio& s) {
    s.band("all three");
    const auto drawing = [&](VkPipeline pipeline, uint32_t first) {
      return s.secondary([&] {
        s.bind(pipeline);
        s.draw(12, 1, first);
      });
    };
    VkPipeline emulated = s.pipeline(listed());
    VkCommandBuffer first = drawing(emulated, 0);
    const VkCommandBuffer order[] = {first, drawing(s.pipeline({.topology = kStrip}), 0),
                                     drawing(emulated, 30), first};
    for (const uint32_t count : {4, 1}) {
      s.beginPass(kSecondaries);
      vkCmdExecuteCommands(s.commands, count, order);
      s.endPass();
    }
  });
}

TEST_P(CommandBuffers, SuspendAndResume) {
  compare([](Studio& s) {
    VkPipeline pipeline = s.pipeline(listed());
    constexpr VkRenderingFlags kSuspend = VK_RENDERING_SUSPENDING_BIT,
                               kResume = VK_RENDERING_RESUMING_BIT;
    const auto part = [&](const char* name, VkRenderingFlags flags) {
      s.beginPass(flags, true);  // Only the first part may clear.
      s.bind(pipeline);
      s.band(name);
      s.draw(9);
      s.endPass();
    };
    part("the first part", kSuspend);
    part("in the same command buffer", kResume | kSuspend);
    s.nextCommands();
    part("in the next", kResume);
  });
}

TEST_P(CommandBuffers, ResubmissionRunsSideEffectsOnceEachTime) {
  const Outcome reference = compare([](Studio& s) {
    s.use({.geometry = geometryShader("points", "points, max_vertices = 1", R"(
      void main() {
        uint times = atomicAdd(stores[gl_PrimitiveIDIn], 1);
        if (times != 1) put(vec2(gl_PrimitiveIDIn, times) + 0.5, colors[0]);
      })")});
    s.freshStores(8);
    s.beginPass();
    s.band("three submissions");
    s.draw(8);
    s.endPass();
    s.flush(3);
  });
  EXPECT_EQ(reference.buffers[0], std::vector<uint32_t>(8, 3));
}

TEST_P(CommandBuffers, AGeometryShaderReadsWhatAnEarlierOneWrote) {
  compare([](Studio& s) {
    s.use({.geometry = geometryShader("points", "points, max_vertices = 1", R"(
      void main() {
        int i = gl_PrimitiveIDIn;
        stores[8 * push.a + i] = stores[8 - 8 * push.a + 7 - i] + i + 1;
        put(vec2(i, 0) + 0.5, colors[0] + stores[8 * push.a + i]);
      })")});
    s.freshStores(16);
    for (const int half : {0, 1, 0}) {
      s.band("a pass");
      s.push({half});
      s.beginPass();
      s.draw(8);
      s.endPass();
      const VkMemoryBarrier2 memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
                                    nullptr,
                                    VK_PIPELINE_STAGE_2_GEOMETRY_SHADER_BIT,
                                    VK_ACCESS_2_SHADER_WRITE_BIT,
                                    VK_PIPELINE_STAGE_2_GEOMETRY_SHADER_BIT,
                                    VK_ACCESS_2_SHADER_READ_BIT | VK_ACCESS_2_SHADER_WRITE_BIT};
      const VkDependencyInfo dependency{VK_STRUCTURE_TYPE_DEPENDENCY_INFO, nullptr, 0, 1, &memory};
      if (half) {
        vkCmdPipelineBarrier2(s.commands, &dependency);
      } else {
        s.barrier(memory.srcStageMask, memory.srcAccessMask, memory.dstStageMask,
                  memory.dstAccessMask);
      }
    }
  });
}

TEST_P(CommandBuffers, PipelineLibraries) {
  compare(
      [](Studio& s) {
        Recipe recipe = listed();
        recipe.libraries = true;
        s.use(recipe);
        s.beginPass();
        s.band("linked");
        s.draw(9, 2);
        s.endPass();
      },
      {.subpasses = 1});
}

TEST_P(CommandBuffers, APassWithNothingEmulatedGainsNoWork) {
  compare([](Studio& s) {
    s.use({.topology = kStrip});
    s.band("a plain draw");
    const int before = journal().barriers + journal().dispatches;
    s.beginPass();
    s.draw(9);
    s.endPass();
    EXPECT_EQ(journal().barriers + journal().dispatches, before + 1);  // The studio's barrier.
  });
}

}  // namespace
}  // namespace underpass::test
