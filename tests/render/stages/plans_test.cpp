// A draw gives the same result whether it is fused, stored, or cut into rounds.

#include <random>

#include "tests/render/stages/patches.h"

namespace underpass::test {
namespace {

// What the driver got, beyond what a native run gives it.
struct Added {
  int dispatches, barriers, passes;
  uint64_t scratchBytes;
};

struct Plans : testing::Test {
  Outcome run(const char* fuses, const char* mebibytes, Added& added) const {
    Stack stack = stackOf(platform);
    stack.settings = {{"FUSE_STAGES", fuses}, {"SCRATCH_MIB", mebibytes}};
    return counted(added, [&] { return perform(stack, script, canvas); });
  }

  static Outcome counted(Added& added, const std::function<Outcome()>& work) {
    const auto now = [] {
      const Journal& it = journal();
      return Added{it.dispatches, it.barriers, it.passes, it.scratchBytes};
    };
    const Added before = now();
    Outcome outcome = work();
    added = {now().dispatches - before.dispatches, now().barriers - before.barriers,
             now().passes - before.passes, now().scratchBytes - before.scratchBytes};
    return outcome;
  }

  // Lavapipe's own stages lose count in long strips, so some scripts have no native reference.
  void expectAgreement(bool withNative = true) {
    const Outcome first = run("true", "256", fused);
    EXPECT_NE(first.pixels, std::vector<Vec4>(first.pixels.size()));
    if (withNative) {
      expectSameOutcome(counted(native, [&] { return performNatively(script, canvas); }), first);
    }
    expectSameOutcome(first, run("false", "256", stored));
    expectSameOutcome(first, run("false", "1", inRounds));
  }

  Platform platform = Platform::PoorLavapipe;
  Script script;
  Canvas canvas;
  Added native{}, fused{}, stored{}, inRounds{};
};

constexpr const char* kNumbered = R"(
  layout(location = 0) out vec4 color;
  void main() {
    gl_Position = vec4(0);
    gl_PointSize = 1;
    color = vec4(gl_VertexIndex, gl_InstanceIndex, gl_DrawID, 1);
  })";

// The last primitives show in the colours, in order. Alpha is a sum, in which every one shows.
Recipe digest(VkPrimitiveTopology topology, const std::string& more = "") {
  constexpr const char* kInputs[] = {"points",
                                     "lines",
                                     "lines",
                                     "triangles",
                                     "triangles",
                                     "triangles",
                                     "lines_adjacency",
                                     "lines_adjacency",
                                     "triangles_adjacency",
                                     "triangles_adjacency"};
  return {.vertex = kNumbered,
          .geometry = geometryShader(kInputs[topology], "points, max_vertices = 2",
                                     R"(
            void main() {
              int id = gl_PrimitiveIDIn, sum = id;
              for (int i = 0; i < gl_in.length(); ++i) {
                sum += int(dot(colors[i].rgb, vec3(2 * i + 1, 3, 5)));
              }
              put(vec2(id % 64, id / 64 % 4) + 0.5, vec4(colors[0].rg, id, 1 + sum % 13));
              if (sum % 3 == 0) put(vec2(sum % 64, 4) + 0.5, vec4(id % 99, 0, 0, 1));)" +
                                         more + "}"),
          .topology = topology,
          .attributes = {}};
}

std::vector<uint32_t> randomIndices(std::mt19937& random, size_t count, uint32_t restartsIn) {
  std::vector<uint32_t> indices(count);
  for (uint32_t& index : indices)
    index = restartsIn && random() % restartsIn == 0 ? ~0U : random() % 999;
  return indices;
}

TEST_F(Plans, AFusedDirectDrawAddsNothingAndStoredOnesShareTheirWork) {
  Added few{};
  for (const uint32_t draws : {2, 200}) {
    script = [&](Studio& s) {
      s.use(digest(VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP));
      s.beginPass();
      s.band("the draws");
      for (uint32_t i = 0; i < draws; ++i) s.draw(3 + i % 7, 1, i);
      s.endPass();
    };
    expectAgreement();
    EXPECT_EQ(std::tuple(fused.dispatches, fused.barriers, fused.passes, fused.scratchBytes),
              std::tuple(0, native.barriers, 1, 0));
    if (draws == 2) few = stored;
  }
  EXPECT_GT(few.dispatches, 0);
  EXPECT_EQ(std::tuple(stored.dispatches, stored.barriers, stored.passes),
            std::tuple(few.dispatches, few.barriers, 1));
}

TEST_F(Plans, EveryTopologyIsCutAnywhere) {
  script = [](Studio& s) {
    std::mt19937 random(kWidth);  // NOLINT(bugprone-random-generator-seed): the same for each plan.
    s.beginPass();
    for (int i = 0; i < VK_PRIMITIVE_TOPOLOGY_PATCH_LIST; ++i) {
      Recipe recipe = digest(static_cast<VkPrimitiveTopology>(i));
      s.band("topology " + std::to_string(i));
      s.use(recipe);
      s.draw(20'003, 2, 5, 1);
      s.band("with many instances");
      s.draw(50, 300);
      s.band("with restarts");
      recipe.restart = true;
      s.use(recipe);
      s.bindIndices(randomIndices(random, 20'003, i % 2 ? 20 : 7000));
      vkCmdDrawIndexed(s.commands, 20'000, 2, 3, 7, 0);
    }
    s.endPass();
  };
  expectAgreement(false);
  EXPECT_GT(inRounds.passes, 30);
}

TEST_F(Plans, AShaderThatEmitsFromSingleCornersKeepsItsOwnState) {
  script = [](Studio& s) {
    s.use({.geometry = geometryShader("lines_adjacency", "triangle_strip, max_vertices = 6", R"(
             int emitted = 7;
             void main() {
               const int order[] = {0, 1, 3, 1, 2, 3};
               for (int i = 0; i < (gl_PrimitiveIDIn % 3 == 0 ? 4 : 6); ++i) {
                 int corner = order[i];
                 for (int once = 0; once < 1; ++once) {
                   gl_Position = gl_in[corner].gl_Position;
                   color = colors[corner] + emitted++;
                   EmitVertex();
                 }
                 if (i == 2) EndPrimitive();
               }
             })"),
           .topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY});
    s.beginPass();
    s.band("quads");
    s.draw(28, 2);
    s.endPass();
  };
  expectAgreement();
  EXPECT_EQ(fused.dispatches, 0);
}

TEST_F(Plans, StagesAreFusedUnlessTheirFloatControlsConflict) {
  const auto keepingNans = [](Stage stage) {
    return [=](std::map<Stage, Spirv>& code) {
      std::string text = disassemble(code[stage]);
      text.insert(text.find("OpCapability"), "OpCapability SignedZeroInfNanPreserve\n");
      text.insert(text.find("OpSource"), "OpExecutionMode %main SignedZeroInfNanPreserve 32\n");
      code[stage] = assemble(text, 5);
    };
  };
  for (const Stage stage : {Stage::Vertex, Stage::Geometry}) {
    for (const std::string color : {"colors[0]", "2 * colors[0]"}) {
      script = drawingPatches({.geometry = R"(
                                 layout(points) in;
                                 layout(points, max_vertices = 1) out;
                                 layout(location = 0) in vec4 colors[];
                                 layout(location = 0) out vec4 color;
                                 void main() {
                                   gl_Position = gl_in[0].gl_Position;
                                   gl_PointSize = 1;
                                   color = )" +
                                           color + "; EmitVertex(); }",
                               .spirvMinor = 5,
                               .edit = keepingNans(stage)});
      expectAgreement();
      EXPECT_EQ(fused.dispatches == 0, color == "colors[0]");
    }
  }
}

TEST_F(Plans, SideEffectsHappenOnce) {
  script = [](Studio& s) {
    Recipe recipe = digest(VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, "atomicAdd(stores[id % 64], sum);");
    recipe.vertex.replace(recipe.vertex.rfind('}'), 1,
                          "atomicAdd(stores[64 + gl_VertexIndex % 64], 1); }");
    s.freshStores();
    s.beginPass();
    s.band("a geometry shader");
    s.use(recipe);
    s.draw(900, 40);
    s.band("a control shader");
    s.use(tiles("quads", "(atomicAdd(stores[128 + gl_PrimitiveID], 1), 9.0)"));
    s.draw(240, 8);
    s.endPass();
  };
  expectAgreement();
  EXPECT_GT(inRounds.passes, 4);
}

TEST_F(Plans, CapturesAndQueriesGoOnFromRoundToRound) {
  script = [](Studio& s) {
    Recipe recipe = digest(VK_PRIMITIVE_TOPOLOGY_POINT_LIST);
    const std::string_view output = "location = 0) out";
    recipe.geometry.insert(recipe.geometry.find(output), "xfb_buffer = 0, xfb_offset = 0, ");
    s.use(recipe);
    // It is full some way into the second capture.
    const Buffer captured = s.output(4 * 70'001, VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT);
    VkBuffer counter =
        s.output(1, VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT).handle;
    const VkDeviceSize offset = 0;
    UNDERPASS_EXT(s, vkCmdBindTransformFeedbackBuffersEXT)
    (s.commands, 0, 1, &captured.handle, &offset, nullptr);
    const VkQueryPool pools[] = {s.queries(VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT, 1),
                                 s.queries(VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT, 1),
                                 s.queries(VK_QUERY_TYPE_OCCLUSION, 1)};
    s.band("two captures");
    for (VkQueryPool pool : pools) {
      vkCmdBeginQuery(s.commands, pool, 0, pool == pools[2] ? VK_QUERY_CONTROL_PRECISE_BIT : 0);
    }
    for (const bool resumes : {false, true}) {
      s.beginPass();
      UNDERPASS_EXT(s, vkCmdBeginTransformFeedbackEXT)(s.commands, 0, resumes, &counter, nullptr);
      s.draw(900, 20);
      s.draw(800, 20, 7);
      UNDERPASS_EXT(s, vkCmdEndTransformFeedbackEXT)(s.commands, 0, 1, &counter, nullptr);
      s.endPass();
      s.barrier(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
                VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
    }
    for (VkQueryPool pool : pools) vkCmdEndQuery(s.commands, pool, 0);
    for (VkQueryPool pool : pools) {
      const std::vector<uint64_t> results = s.resultsOf(pool, pool == pools[0] ? 2 : 1);
      s.note({results.begin(), results.end()});
    }
  };
  expectAgreement();
  EXPECT_GT(inRounds.passes, 6);
}

TEST_F(Plans, LayersSubpassesClearsAndAQueryInThePass) {
  canvas = {.layers = 3, .subpasses = 2};
  script = [](Studio& s) {
    Recipe recipe = digest(VK_PRIMITIVE_TOPOLOGY_POINT_LIST);
    recipe.geometry.insert(recipe.geometry.find("EmitVertex"), "gl_Layer = gl_PrimitiveIDIn % 3; ");
    VkQueryPool pool = s.queries(VK_QUERY_TYPE_OCCLUSION, 1);
    s.beginPass();
    s.band("the first subpass");
    s.use(recipe);
    s.draw(900, 30);
    const VkClearAttachment color{VK_IMAGE_ASPECT_COLOR_BIT};
    const VkClearRect area{{{8, 0}, {6, 4}}, 1, 2};
    vkCmdClearAttachments(s.commands, 1, &color, 1, &area);
    vkCmdNextSubpass(s.commands, VK_SUBPASS_CONTENTS_INLINE);
    s.band("the second");
    recipe.subpass = 1;
    s.use(recipe);
    vkCmdBeginQuery(s.commands, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    s.draw(900, 30);
    vkCmdEndQuery(s.commands, pool, 0);
    s.endPass();
    s.note({static_cast<uint32_t>(s.resultsOf(pool, 1)[0])});
  };
  for (const Platform each : {Platform::OwnTessellation, Platform::SwiftShader}) {
    platform = each;
    expectAgreement();
    EXPECT_GT(inRounds.passes, stored.passes + 2);
  }
}

TEST_F(Plans, ALaterSubpassDrawsOnWhatWasResolved) {
  canvas = {.subpasses = 2, .resolves = true};
  script = [](Studio& s) {
    Recipe recipe = digest(VK_PRIMITIVE_TOPOLOGY_POINT_LIST);
    s.beginPass();
    s.band("both subpasses");
    for (; recipe.subpass < 2; ++recipe.subpass) {
      if (recipe.subpass > 0) vkCmdNextSubpass(s.commands, VK_SUBPASS_CONTENTS_INLINE);
      s.use(recipe);
      s.draw(900, 30);
    }
    s.endPass();
  };
  expectAgreement();
  EXPECT_GT(inRounds.passes, 3);
}

TEST_F(Plans, EachPartOfAMultiviewPassHasTheState) {
  canvas = {.layers = 2, .viewMask = 3};
  script = [](Studio& s) {
    s.beginPass();
    s.useAfresh(digest(VK_PRIMITIVE_TOPOLOGY_POINT_LIST));
    s.band("two views");
    s.draw(900, 30);
    s.endPass();
  };
  expectAgreement();
  EXPECT_GT(inRounds.passes, 1);
}

TEST_F(Plans, ACountInABufferMayHaveAHugeLimit) {
  script = [](Studio& s) {
    std::vector<uint32_t> words(1 << 20);
    std::ranges::copy(std::array{2U, 70U, 2U, 0U, 0U, 9U, 1U, 5U, 0U, 99U, 9U}, words.begin());
    VkBuffer buffer = s.objects.bufferOf(words, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT).handle;
    s.use(digest(VK_PRIMITIVE_TOPOLOGY_POINT_LIST));
    s.beginPass();
    s.band("two draws");
    const int before = journal().draws;
    vkCmdDrawIndirectCount(s.commands, buffer, 4, buffer, 0, words.size() / 4 - 1, 16);
    s.endPass();
    s.flush();
    EXPECT_LE(journal().draws - before, 2);
  };
  expectAgreement();
}

struct RandomPlans : Plans, testing::WithParamInterface<uint32_t> {};
INSTANTIATE_TEST_SUITE_P(Seed, RandomPlans, testing::Range(0U, 2 * testScale()));

TEST_P(RandomPlans, Agree) {
  script = [](Studio& s) {
    std::mt19937 random(GetParam());
    const auto upTo = [&](uint32_t most) { return static_cast<uint32_t>(random() % (most + 1)); };
    s.beginPass();
    for (int i = 0; i < 12; ++i) {
      Recipe recipe = digest(static_cast<VkPrimitiveTopology>(upTo(9)));
      if (const uint32_t kind = upTo(5); kind == 0) {
        recipe = {.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP};
      } else if (kind <= 2) {
        const Recipe patches = tiles("triangles", "gl_PrimitiveID % 5");
        recipe = digest(VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
        recipe.control = patches.control;
        recipe.evaluation = patches.evaluation;
        if (kind == 1) recipe.geometry = "";
      }
      const bool hasAttributes = !recipe.attributes.empty();
      recipe.restart = !hasAttributes && upTo(2) == 0;
      recipe.lastVertexProvokes = GetParam() % 2;
      s.use(recipe);
      if (i % 3 == 0) s.band("three draws");
      const uint32_t count = 12 + upTo(hasAttributes ? 99 : 1U << upTo(14));
      const uint32_t instances = 1 + upTo(30'000 / count / 4), first = upTo(9);
      s.bindIndices(randomIndices(random, count + first, recipe.restart ? 9 + upTo(999) : 0));
      const std::vector<uint32_t> words{count, instances, first, 3, 1, count / 2, 1, 0, 0, 2};
      VkBuffer commands = s.objects.bufferOf(words, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT).handle;
      switch (hasAttributes ? 0 : upTo(3)) {
        case 0: s.draw(count, instances, first, 2); break;
        case 1: vkCmdDrawIndexed(s.commands, count, instances, first, 4, 0); break;
        case 2: vkCmdDrawIndirect(s.commands, commands, 0, 2, 20); break;
        default: vkCmdDrawIndexedIndirect(s.commands, commands, 0, 2, 20);
      }
    }
    s.endPass();
  };
  expectAgreement(false);
}

}  // namespace
}  // namespace underpass::test
