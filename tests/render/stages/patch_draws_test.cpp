// Tessellation with each kind of draw and state, and beside the layer's other work.

#include "tests/layer/messages.h"
#include "tests/render/stages/patches.h"
#include "tests/support/compare.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace underpass::test {
namespace {

using PatchDraws = StageTest;
UNDERPASS_WITHOUT_TESSELLATION(PatchDraws);
using ExtendedPatchDraws = StageTest;
UNDERPASS_ON_LAVAPIPE_WITHOUT_TESSELLATION(ExtendedPatchDraws);
using BesideOwnGeometry = StageTest;
UNDERPASS_ON(BesideOwnGeometry, Platform::OwnGeometry);

constexpr VkBufferUsageFlags kIndirect = VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;

TEST_P(PatchDraws, IndexedInstancedAndIndirect) {
  const auto drawAll = [](Studio& s, bool directly) {
    s.use(tiles("triangles"));
    s.bindIndices({9, 8, 7, 6, 20, 1, 2, 3, 4, 5, 30}, VK_INDEX_TYPE_UINT16);
    VkBuffer plain = s.objects.bufferOf<uint32_t>({7, 2, 4, 1, 12, 1, 40, 0}, kIndirect).handle;
    VkBuffer indexed = s.objects.bufferOf<uint32_t>({10, 2, 1, 3, 2}, kIndirect).handle;
    s.beginPass();
    s.band("instanced");
    s.draw(12, 3, 5, 2);
    s.band("less than a patch", true);
    s.draw(2);
    s.band("indexed");
    vkCmdDrawIndexed(s.commands, 11, 1, 0, 4, 0);
    s.band("indirect");
    if (directly) s.draw(7, 2, 4, 1);
    directly ? s.draw(12, 1, 40) : vkCmdDrawIndirect(s.commands, plain, 0, 2, 16);
    s.band("indexed indirect");
    directly ? vkCmdDrawIndexed(s.commands, 10, 2, 1, 3, 2)
             : vkCmdDrawIndexedIndirect(s.commands, indexed, 0, 1, 0);
    s.endPass();
  };
  expectSameOutcome(performNatively([&](Studio& s) { drawAll(s, true); }),
                    perform(stack(), [&](Studio& s) { drawAll(s, false); }));
}

TEST_P(ExtendedPatchDraws, CountsAndRestart) {
  const auto drawAll = [](Studio& s, bool spelledOut) {
    Recipe recipe = tiles();
    recipe.restart = !spelledOut;
    s.use(recipe);
    VkBuffer buffer = s.objects.bufferOf<uint32_t>({1, 9, 1, 4, 0, 12, 1, 40, 0}, kIndirect).handle;
    spelledOut ? s.bindIndices({1, 2, 3, 6, 7, 8}) : s.bindIndices({1, 2, 3, 4, ~0u, 6, 7, 8});
    s.beginPass();
    s.band("one of two");
    vkCmdDrawIndirectCount(s.commands, buffer, 4, buffer, 0, 2, 16);
    s.band("a patch is cut short");
    vkCmdDrawIndexed(s.commands, spelledOut ? 6 : 8, 1, 0, 0, 0);
    s.endPass();
  };
  expectSameOutcome(performNatively([&](Studio& s) { drawAll(s, true); }),
                    perform(stack(), [&](Studio& s) { drawAll(s, false); }));
}

TEST_P(PatchDraws, AmongOtherDrawsInSecondariesAndLibraries) {
  compare(
      [](Studio& s) {
        Recipe linked = tiles("triangles");
        linked.libraries = true;
        const VkPipeline pipelines[] = {s.pipeline(tiles()), s.pipeline({}), s.pipeline(linked),
                                        s.pipeline({.geometry = ledger("points")})};
        VkCommandBuffer secondary = s.secondary([&] {
          for (VkPipeline pipeline : pipelines) {
            s.bind(pipeline);
            s.band("a pipeline");
            s.draw(15);
          }
        });
        s.beginPass(VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
        vkCmdExecuteCommands(s.commands, 1, &secondary);
        s.endPass();
        s.flush(2);
      },
      {.subpasses = 1});
}

TEST_P(PatchDraws, DynamicControlPoints) {
  const auto drawAll = [](Studio& s, bool dynamic) {
    Recipe recipe = tiles();
    if (dynamic) {
      recipe.dynamic = {VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT,
                        VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY};
      s.use(recipe);
      vkCmdSetPrimitiveTopology(s.commands, VK_PRIMITIVE_TOPOLOGY_PATCH_LIST);
    }
    s.beginPass();
    for (const uint32_t size : {1, 32, 4}) {
      recipe.patchSize = size;
      dynamic ? UNDERPASS_EXT(s, vkCmdSetPatchControlPointsEXT)(s.commands, size) : s.use(recipe);
      s.band(std::to_string(size) + " points");
      s.draw(5 * size);
    }
    s.endPass();
  };
  const Outcome reference = performNatively([&](Studio& s) { drawAll(s, false); });
  Stack lowering = stack();
  lowering.settings["LOWER"] = "patch_vertices";
  for (const Stack& each : {stack(), lowering}) {
    expectSameOutcome(reference, perform(each, [&](Studio& s) { drawAll(s, true); }));
  }
}

TEST_P(PatchDraws, APipelineWithoutPatchesMayListTheirState) {
  const auto drawAll = [](Studio& s, bool lists) {
    Recipe recipe;
    if (lists) recipe.dynamic = {VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT};
    s.use(recipe);
    s.beginPass();
    if (lists) UNDERPASS_EXT(s, vkCmdSetPatchControlPointsEXT)(s.commands, 3);
    s.band("triangles");
    s.draw(9);
    s.endPass();
  };
  expectSameOutcome(performNatively([&](Studio& s) { drawAll(s, false); }),
                    perform(stack(), [&](Studio& s) { drawAll(s, true); }));
}

TEST_P(ExtendedPatchDraws, ADynamicOrigin) {
  const auto drawAll = [](Studio& s, bool dynamic) {
    Recipe recipe = tiles("quads, ccw");
    recipe.cull = VK_CULL_MODE_BACK_BIT;
    if (dynamic) recipe.dynamic = {VK_DYNAMIC_STATE_TESSELLATION_DOMAIN_ORIGIN_EXT};
    s.use(recipe);
    s.beginPass();
    for (const VkTessellationDomainOrigin origin :
         {VK_TESSELLATION_DOMAIN_ORIGIN_LOWER_LEFT, VK_TESSELLATION_DOMAIN_ORIGIN_UPPER_LEFT}) {
      recipe.lowerLeftOrigin = origin == VK_TESSELLATION_DOMAIN_ORIGIN_LOWER_LEFT;
      dynamic ? UNDERPASS_EXT(s, vkCmdSetTessellationDomainOriginEXT)(s.commands, origin)
              : s.use(recipe);
      s.band("origin " + std::to_string(origin), recipe.lowerLeftOrigin);
      s.draw(9);
    }
    s.endPass();
  };
  expectSameOutcome(performNatively([&](Studio& s) { drawAll(s, false); }),
                    perform(stack(), [&](Studio& s) { drawAll(s, true); }));
}

TEST_P(PatchDraws, AGeometryShaderSendsPatchesToLayers) {
  const auto choosingBy = [](const std::string& id) {
    Recipe recipe = tiles();
    recipe.evaluation =
        evaluationShader("quads", "void main() { tile(vec4(gl_PrimitiveID + 1)); }");
    recipe.geometry = geometryShader("triangles", "triangle_strip, max_vertices = 3", R"(
      void main() {
        for (int i = 0; i < 3; ++i) {
          gl_Position = gl_in[i].gl_Position;
          gl_Layer = )" + id + R"( % 3;
          color = colors[i];
          EmitVertex();
        }
      })");
    return drawingPatches(recipe, 7);
  };
  expectSameOutcome(performNatively(choosingBy("int(colors[0].r - 1)"), {.layers = 3}),
                    perform(stack(), choosingBy("gl_PrimitiveIDIn"), {.layers = 3}));
}

// Like a Raspberry Pi: only the driver's geometry stage can choose a layer.
Stack withoutLayerOutput(Stack stack) {
  stack.hide += ",layer_output";
  return stack;
}

Recipe pointsInLayers() {
  return {.geometry = geometryShader("points", "points, max_vertices = 1", R"(
            void main() {
              gl_Layer = gl_PrimitiveIDIn % 3;
              put(vec2(gl_PrimitiveIDIn, 0) + 0.5, vec4(1));
            })"),
          .fragment = R"(
            layout(location = 0) out vec4 result;
            void main() { result = vec4(gl_Layer, 0, 0, 1); })"};
}

TEST_P(BesideOwnGeometry, BothKindsOfDrawChooseLayersInOnePass) {
  const Script script = [](Studio& s) {
    Recipe patches = tiles();
    patches.geometry = geometryShader("triangles", "triangle_strip, max_vertices = 3", R"(
      void main() {
        for (int i = 0; i < 3; ++i) {
          gl_Position = gl_in[i].gl_Position;
          gl_Layer = 2;
          color = colors[i];
          EmitVertex();
        }
      })");
    patches.evaluation =
        evaluationShader("quads", "void main() { tile(vec4(1 + gl_PrimitiveID)); }");
    s.beginPass();
    for (const Recipe& recipe : {pointsInLayers(), patches, pointsInLayers()}) {
      s.use(recipe);
      s.band(recipe.control.empty() ? "points" : "patches");
      s.draw(9);
    }
    s.endPass();
  };
  expectSameOutcome(performNatively(script, {.layers = 3}),
                    perform(withoutLayerOutput(stack()), script, {.layers = 3}));
}

TEST_P(BesideOwnGeometry, AFragmentShaderThatDeclaresTessellationKeepsItsLayer) {
  const Script script = [](Studio& s) {
    Recipe recipe = pointsInLayers();
    recipe.edit = [](std::map<Stage, Spirv>& code) {
      code[Stage::Fragment] =
          assemble("OpCapability Tessellation\n" + disassemble(code[Stage::Fragment]));
    };
    s.use(recipe);
    s.beginPass();
    s.band("points");
    s.draw(9);
    s.endPass();
  };
  expectSameOutcome(performNatively(script, {.layers = 3}),
                    perform(withoutLayerOutput(stack()), script, {.layers = 3}));
}

TEST_P(BesideOwnGeometry, MillionsOfPatchesKeepTheirIds) {
  const auto lastTenOf = [](uint32_t patches) {
    return [=](Studio& s) {
      s.use({.vertex = "void main() {}",
             .control = R"(
               layout(vertices = 1) out;
               void main() {
                 float level = gl_PrimitiveID >= push.a ? 1 : 0;
                 gl_TessLevelOuter = float[](level, level, level, level);
                 gl_TessLevelInner = float[](level, level);
               })",
             .evaluation = evaluationShader(
                 "quads", "void main() { tile(vec4(1 + gl_PrimitiveID - push.a)); }"),
             .patchSize = 1,
             .attributes = {}});
      s.push({static_cast<int32_t>(patches) - 10});
      s.beginPass();
      s.band("the last ten");
      s.draw(patches);
      s.endPass();
    };
  };
  expectSameOutcome(performNatively(lastTenOf(16)), perform(stack(), lastTenOf((1 << 21) + 16)));
}

TEST_P(BesideOwnGeometry, TheEvaluationShaderChoosesLayers) {
  Recipe recipe = tiles();
  recipe.spirvMinor = 5;
  recipe.evaluation =
      "#extension GL_ARB_shader_viewport_layer_array : require\n" +
      evaluationShader("quads", "void main() { tile(vec4(1)); gl_Layer = gl_PrimitiveID % 3; }");
  expectSameOutcome(performNatively(drawingPatches(recipe), {.layers = 3}),
                    perform(stack(), drawingPatches(recipe), {.layers = 3}));
}

// Each pixel shows the provoking vertex of its triangle.
Script showingTriangles(bool lastVertexProvokes) {
  return [=](Studio& s) {
    s.beginPass();
    for (const char* modes : {"quads, cw", "triangles, ccw"}) {
      Recipe recipe = tiles(modes, "push.a");
      recipe.evaluation = evaluationShader(modes, R"(
        void main() {
          tile(vec4(gl_TessCoord, 1));
          gl_Position = at(round(gl_TessCoord.xy * 63) + 0.25);
        })");
      recipe.lastVertexProvokes = lastVertexProvokes;
      s.use(recipe);
      for (const int32_t level : {1, 9}) {
        s.push({level});
        s.band(modes);
        s.draw(3);
        for (int i = 0; i < 7; ++i) s.band(modes);
      }
    }
    s.endPass();
  };
}

TEST_P(BesideOwnGeometry, TrianglesHaveTheNativeDiagonalsAndProvokingVertices) {
  compare(showingTriangles(false));
  compare(showingTriangles(true));
}

TEST_P(PatchDraws, Occlusion) {
  compare([](Studio& s) {
    VkQueryPool pool = s.queries(VK_QUERY_TYPE_OCCLUSION, 1);
    s.use(tiles("quads", "gl_PrimitiveID"));
    s.beginPass();
    s.band("four of five patches");
    vkCmdBeginQuery(s.commands, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    s.draw(15);
    vkCmdEndQuery(s.commands, pool, 0);
    s.endPass();
    s.flush();
    uint32_t samples = 0;
    UNDERPASS_CHECK(vkGetQueryPoolResults(s.objects.device(), pool, 0, 1, 4, &samples, 4,
                                          VK_QUERY_RESULT_WAIT_BIT));
    EXPECT_EQ(samples, 4 * 32u);
  });
}

TEST_P(ExtendedPatchDraws, TransformFeedback) {
  compare([](Studio& s) {
    VkQueryPool pool = s.queries(VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT, 1);
    Recipe recipe = tiles("quads", "gl_PrimitiveID");
    recipe.evaluation = evaluationShader("quads", R"(
      layout(location = 1, xfb_buffer = 0, xfb_offset = 0) out vec3 place;
      void main() { tile(vec4(1)); place = vec3(gl_TessCoord.xy, gl_PrimitiveID); })");
    s.use(recipe);
    VkBuffer buffer = s.output(256, VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT).handle;
    const VkDeviceSize offset = 0;
    UNDERPASS_EXT(s, vkCmdBindTransformFeedbackBuffersEXT)
    (s.commands, 0, 1, &buffer, &offset, nullptr);
    s.beginPass();
    s.band("captured");
    vkCmdBeginQuery(s.commands, pool, 0, 0);
    UNDERPASS_EXT(s, vkCmdBeginTransformFeedbackEXT)(s.commands, 0, 0, nullptr, nullptr);
    s.draw(12);
    UNDERPASS_EXT(s, vkCmdEndTransformFeedbackEXT)(s.commands, 0, 0, nullptr, nullptr);
    vkCmdEndQuery(s.commands, pool, 0);
    s.endPass();
    s.flush();
    std::vector<uint32_t> counts(2);
    UNDERPASS_CHECK(vkGetQueryPoolResults(s.objects.device(), pool, 0, 1, 8, counts.data(), 8,
                                          VK_QUERY_RESULT_WAIT_BIT));
    EXPECT_EQ(counts, (std::vector<uint32_t>{28, 28}));
  });
}

TEST_P(PatchDraws, DistancesAndUserPlanes) {
  Stack scenes = stack();
  scenes.stageFeatures = false;
  const Program program{.clip = 2, .cull = 2, .tessellation = true};
  expectAsNative(
      {.draws = {drawWith(program, rectangle({.planes = {kKeepLeft, clearCut(0, -1, 41)}})),
                 drawWith(program, cullGrid(2, 2))}},
      scenes);
  scenes.settings["CLIP_PLANES"] = spelled({kKeepLeft});
  const std::vector<Vertex> vertices = rectangle({.planes = {kKeepLeft}});
  expectAsSpelledOut({.draws = {drawWith({}, vertices)}},
                     {.draws = {drawWith({.clip = 0, .tessellation = true}, vertices)}}, scenes);
}

// The draw is indirect, so the heap cannot grow beforehand. One patch in 50,000 is in view.
TEST_P(PatchDraws, HalfAMillionQuadsFitTheDefaultScratchMemory) {
  const auto drawing = [](uint32_t instances, int32_t step) {
    return [=](Studio& s) {
      s.use({.vertex = R"(
               layout(location = 0) in vec4 value;
               void main() { gl_Position = vec4(gl_InstanceIndex, value.yzw); })",
             .control = R"(
               layout(vertices = 4) out;
               void main() {
                 gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
                 gl_TessLevelOuter[gl_InvocationID] = gl_TessLevelInner[gl_InvocationID / 2] = 2;
               })",
             .evaluation = R"(
               layout(quads) in;
               layout(location = 0) out vec4 color;
               void main() {
                 int after = int(gl_in[3].gl_Position.x) + 1;
                 float column = after % push.a == 0 ? after / push.a : 99;
                 color = vec4(column);
                 gl_Position = at((vec2(column, 0) + gl_TessCoord.xy) * vec2(4, 8));
               })",
             .patchSize = 4});
      VkBuffer buffer = s.objects.bufferOf<uint32_t>({4, instances, 0, 0}, kIndirect).handle;
      s.push({step});
      s.beginPass();
      s.band("ten patches");
      vkCmdDrawIndirect(s.commands, buffer, 0, 1, 0);
      s.endPass();
    };
  };
  const Outcome reference = performNatively(drawing(10, 1));
  Device device(stack());
  Studio studio(device, {});
  drawing(500'000, 50'000)(studio);
  expectSameOutcome(reference, studio.finish());
  expectNoComplaint(device.instance());
}

TEST_P(PatchDraws, OffersTheFeatureUnlessDisabled) {
  const Instance instance(stack());
  EXPECT_TRUE(instance.features().tessellationShader);
  EXPECT_TRUE(instance.features().shaderTessellationAndGeometryPointSize);
  const VkPhysicalDeviceLimits limits = instance.limits();
  EXPECT_EQ(limits.maxTessellationGenerationLevel, 64u);
  EXPECT_EQ(limits.maxTessellationPatchSize, 32u);
  EXPECT_GE(limits.maxTessellationControlPerVertexInputComponents, 64u);
  EXPECT_GE(limits.maxTessellationControlPerVertexOutputComponents, 64u);
  EXPECT_GE(limits.maxTessellationControlPerPatchOutputComponents, 120u);
  EXPECT_GE(limits.maxTessellationControlTotalOutputComponents, 2048u);
  EXPECT_GE(limits.maxTessellationEvaluationInputComponents, 64u);
  EXPECT_GE(limits.maxTessellationEvaluationOutputComponents, 64u);
  Stack disabled = stack();
  disabled.settings["DISABLE"] = "tessellation_shader";
  EXPECT_FALSE(Instance(disabled).features().tessellationShader);
}

}  // namespace
}  // namespace underpass::test
