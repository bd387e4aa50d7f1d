// What tessellation shaders declare, read and write.

#include <regex>

#include "tests/render/stages/patches.h"

namespace underpass::test {
namespace {

using PatchData = StageTest;
UNDERPASS_WITHOUT_TESSELLATION(PatchData);
using WidePatchData = StageTest;
UNDERPASS_ON_LAVAPIPE_WITHOUT_TESSELLATION(WidePatchData);

TEST_P(PatchData, WindingsAndOrigins) {
  compare([](Studio& s) {
    s.beginPass();
    for (const std::string domain : {"triangles", "quads"}) {
      for (const bool clockwise : {false, true}) {
        for (const bool lowerLeft : {false, true}) {
          Recipe recipe = tiles(domain + (clockwise ? ", cw" : ", ccw"), "1 + gl_PrimitiveID");
          recipe.lowerLeftOrigin = lowerLeft;
          recipe.cull = VK_CULL_MODE_BACK_BIT;
          s.use(recipe);
          s.band(domain + (clockwise ? ", cw" : ", ccw") + (lowerLeft ? ", lower left" : ""),
                 clockwise != lowerLeft);
          s.draw(18);
        }
      }
    }
    s.endPass();
  });
}

TEST_P(PatchData, LevelsFromDiscardedToTheHighest) {
  compare([](Studio& s) {
    s.beginPass();
    for (const std::string modes : {"triangles, fractional_odd_spacing", "quads, equal_spacing",
                                    "quads, fractional_even_spacing"}) {
      s.use(tiles(modes, "gl_PrimitiveID % 5 == 3 ? 0 : exp2(gl_PrimitiveID / 2.4)"));
      s.band(modes);
      s.draw(48);
    }
    s.use(tiles("quads", "-1"));
    s.band("all are discarded", true);
    s.draw(48);
    s.endPass();
  });
}

TEST_P(PatchData, LinesAndPoints) {
  compare([](Studio& s) {
    s.beginPass();
    for (const std::string modes : {"isolines", "isolines, point_mode", "quads, point_mode"}) {
      Recipe recipe = tiles(modes, "2");
      recipe.evaluation = evaluationShader(modes, R"(
        void main() {
          tile(vec4(gl_TessCoord.xy, gl_PrimitiveID, 1));
          gl_Position = at(vec2(16 * gl_PrimitiveID + 2, 2) + gl_TessCoord.xy * vec2(8, 4) +
                           vec2(0, )" + std::string(modes == "isolines" ? "0.5" : "0") +
                                                      R"());
          gl_PointSize = 2;
        })");
      s.use(recipe);
      s.band(modes);
      s.draw(12);
    }
    s.endPass();
  });
}

// So many that each shader reads a copy of its patch.
TEST_P(PatchData, HundredsOfLoads) {
  const auto sumOf = [](const std::string& input) {
    std::string sum = "vec4 total = vec4(0);";
    for (int i = 0; i < 520; ++i) {
      sum += "total[" + std::to_string(i % 3) + "] += " + input + "[" + std::to_string(i % 4) +
             "][" + std::to_string(i / 4 % 3) + "];";
    }
    return sum;
  };
  Recipe recipe{.control = controlShader(4, R"(
        layout(location = 0) out vec4 mixed[];
        layout(location = 1) patch out float alpha;
        void main() {
          setLevels(2);)" + sumOf("colors") + R"(
          mixed[gl_InvocationID] = floor(total / 64) + colors[gl_InvocationID];
          alpha = gl_PrimitiveID + 1;
        })"),
                .evaluation = evaluationShader("quads", R"(
        layout(location = 0) in vec4 mixed[];
        layout(location = 1) patch in float alpha;
        void main() {)" + sumOf("mixed") + "tile(vec4(floor(total.rgb / 64), alpha)); }"),
                .patchSize = 5};
  compare(drawingPatches(recipe));
  if (!onLavapipe()) return;  // Only it has dynamic patch sizes.
  recipe.dynamic = {VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT};
  compare([&](Studio& s) {
    s.use(recipe);
    s.beginPass();
    for (const uint32_t size : {4, 7}) {
      s.band("patches of " + std::to_string(size));
      UNDERPASS_EXT(s, vkCmdSetPatchControlPointsEXT)(s.commands, size);
      s.draw(3 * size);
    }
    s.endPass();
  });
}

TEST_P(PatchData, PipelinesShareTheKernelsOfEqualStages) {
  const Script script = [](Studio& s) {
    s.beginPass();
    for (const std::string level : {"3", "4"}) {
      s.use(tiles("quads", level));
      s.band("level " + level);
      s.draw(15);
    }
    s.endPass();
  };
  compare(script);
  const size_t before = journal().pipelines.size();
  perform(stack(), script);
  // Two of their own, two control kernels, and one kernel for each of the other stages.
  EXPECT_EQ(journal().pipelines.size() - before, 6U);
}

// As HLSL has them, and with the patch's size in the evaluation shader.
TEST_P(PatchData, ModesInTheOtherShader) {
  Recipe usual = tiles("triangles, cw, fractional_odd_spacing");
  usual.cull = VK_CULL_MODE_FRONT_BIT;
  Recipe swapped = usual;
  swapped.edit = [](std::map<Stage, Spirv>& code) {
    const std::regex modes("(OpExecutionMode.*\n)+");
    const std::string control = disassemble(code[Stage::TessControl]);
    const std::string evaluation = disassemble(code[Stage::TessEval]);
    const auto withModesOf = [&](const std::string& text, const std::string& other) {
      std::smatch found;
      EXPECT_TRUE(std::regex_search(other, found, modes));
      return assemble(std::regex_replace(text, modes, found.str()));
    };
    code[Stage::TessControl] = withModesOf(control, evaluation);
    code[Stage::TessEval] = withModesOf(evaluation, control);
  };
  expectSameOutcome(performNatively(drawingPatches(usual)),
                    perform(stack(), drawingPatches(swapped)));
}

TEST_P(PatchData, PatchesOfOneToThirtyTwoVertices) {
  compare([](Studio& s) {
    s.beginPass();
    for (const auto& [given, made] : {std::pair{1u, 32u}, {32u, 1u}, {7u, 5u}, {32u, 32u}}) {
      s.use({.control = controlShader(made, R"(
               layout(location = 0) out vec4 points[];
               void main() {
                 setLevels(2);
                 points[gl_InvocationID] =
                     colors[gl_PatchVerticesIn - 1 - gl_InvocationID % gl_PatchVerticesIn];
               })"),
             .evaluation = evaluationShader("quads", R"(
               layout(location = 0) in vec4 points[];
               void main() {
                 vec4 sum = vec4(0, gl_PatchVerticesIn, 0, 1);
                 for (int i = 0; i < gl_PatchVerticesIn; ++i) sum.rb += points[i].rb * (i + 1);
                 tile(sum);
               })"),
             .patchSize = given});
      s.band(std::to_string(given) + " to " + std::to_string(made));
      s.draw(6 * given + given / 2);
    }
    s.endPass();
  });
}

TEST_P(PatchData, EveryShapeIndexedDynamically) {
  const std::string data = R"(
    struct Pair { ivec2 whole; float parts[2]; };
    layout(location = 0) patch WAY Pair pair;
    layout(location = 3) patch WAY mat2x3 matrix;
    layout(location = 5) WAY Point { vec3 near; uint list[3]; } points[];
    layout(location = 9, component = 0) WAY float low[];
    layout(location = 9, component = 2) WAY vec2 high[];)";
  const auto declared = [&](const char* way) {
    return std::regex_replace(data, std::regex("WAY"), way);
  };
  compare(drawingPatches({.control = controlShader(3, declared("out") + R"(
         void main() {
           int own = gl_InvocationID;
           setLevels(2.5 + gl_PrimitiveID);
           gl_out[gl_InvocationID].gl_Position = gl_in[2 - own].gl_Position;
           gl_out[gl_InvocationID].gl_PointSize = gl_in[own].gl_PointSize + own;
           points[gl_InvocationID].near = colors[own].rgb;
           for (int i = 0; i < 3; ++i) points[gl_InvocationID].list[(i + own) % 3] = 7 * i + own;
           low[gl_InvocationID] = own;
           high[gl_InvocationID] = vec2(3, 5) * own;
           if (own < 2) pair.parts[own] = colors[own].b;
           if (own == 2) pair.whole = ivec2(-gl_PrimitiveID, 9);
           if (own < 2) matrix[own] = colors[own].brg;
         })"),
                          .evaluation = evaluationShader("quads", declared("in") + R"(
         void main() {
           int i = gl_PrimitiveID % 3, j = gl_PrimitiveID / 3 % 2;
           tile(vec4(pair.parts[j] + pair.whole[j] + matrix[j][i] + gl_TessLevelOuter[i],
                     points[i].near[j] + 32 * points[j].list[i] + gl_TessLevelInner[j],
                     low[i] + 4 * high[i][j] + 64 * gl_in[i].gl_Position.x + gl_in[i].gl_PointSize,
                     1));
         })")},
                         12));
}

// `data` is declared in both shaders, with WAY for its direction.
Recipe passing(const std::string& data, const std::string& control, const std::string& color) {
  auto declared = [&](const char* way) { return std::regex_replace(data, std::regex("WAY"), way); };
  return {.control = controlShader(3, declared("out") +
                                          "void main() { int own = gl_InvocationID; setLevels(2);" +
                                          control + "}"),
          .evaluation = evaluationShader(
              "quads",
              declared("in") + "void main() { int i = gl_PrimitiveID % 3; tile(" + color + "); }")};
}

TEST_P(PatchData, ArraysOfPatchBlocks) {
  compare(drawingPatches(passing(
      R"(
      struct Pair { vec2 a; int b[2]; };
      layout(location = 1) patch WAY Block { Pair pair; float f; } blocks[3];)",
      "blocks[own].pair = Pair(colors[own].rg, int[](own, 7)); blocks[own].f = colors[own].b;",
      "vec4(blocks[i].pair.a, blocks[i].pair.b[i % 2], 1 + blocks[i].f)")));
}

TEST_P(PatchData, ModfAndFrexpWriteOutputs) {
  const std::string data =
      "layout(location = 1) WAY float whole[]; layout(location = 2) WAY int power[];";
  const std::string color = "vec4(whole[i], power[i], 0, 1)";
  compare(drawingPatches(passing(data, R"(
      modf(own + 2.5, whole[gl_InvocationID]);
      frexp(own + 3.0, power[gl_InvocationID]);)",
                                 color)));
}

TEST_P(PatchData, OutputsStartWithTheirInitializers) {
  const std::string data = "layout(location = 1) patch WAY vec4 kept;";
  const auto writing = [&](const std::string& statement) {
    return passing(data, "if (own == 2) " + statement, "kept + vec4(1, 1, 1, 0)");
  };
  Recipe initialized = writing("kept.a = 1;");
  initialized.edit = [](std::map<Stage, Spirv>& code) {
    code[Stage::TessControl] = assemble(std::regex_replace(
        disassemble(code[Stage::TessControl]), std::regex("%kept = OpVariable .* Output"),
        "%zero = OpConstantNull %v4float\n$& %zero"));
  };
  // The first pass leaves other values in the heap.
  const auto after = [&](const Recipe& recipe) {
    return [=](Studio& s) {
      drawingPatches(writing("kept = vec4(7);"))(s);
      s.flush();
      drawingPatches(recipe)(s);
    };
  };
  expectSameOutcome(performNatively(after(writing("kept = vec4(0, 0, 0, 1);"))),
                    perform(stack(), after(initialized)));
}

TEST_P(PatchData, AnIndexOutOfRangeStaysInItsPatch) {
  const std::string data =
      "layout(location = 1) patch WAY float a[2]; layout(location = 3) WAY float b[];";
  const auto straying = [&](const std::string& statement) {
    return drawingPatches(
        passing(data, "b[gl_InvocationID] = own + 1;" + statement, "vec4(b[i], 0, 0, 1)"));
  };
  expectSameOutcome(performNatively(straying("")),
                    perform(stack(), straying("a[own * own * 999 + 2 + gl_PrimitiveID] = 9;")));
}

TEST_P(WidePatchData, Doubles) {
  compare(drawingPatches({.control = controlShader(3, R"(
                            layout(location = 0) out dvec3 wide[];
                            layout(location = 2) patch out double tiny;
                            void main() {
                              setLevels(2);
                              wide[gl_InvocationID] = dvec3(colors[gl_InvocationID].rgb) + 1e12lf;
                              tiny = 1e12lf - 0.25lf;
                            })"),
                          .evaluation = evaluationShader("quads", R"(
                            layout(location = 0) in dvec3 wide[];
                            layout(location = 2) patch in double tiny;
                            void main() { tile(vec4(wide[gl_PrimitiveID % 3] - tiny, 1)); })")}));
}

// The sum of 32 vertices, by halves: each step reads what other invocations have just written.
TEST_P(PatchData, BarriersOrderOutputs) {
  std::string steps;
  for (int half = 16; half > 0; half /= 2) {
    steps += "barrier(); add(" + std::to_string(half) + ");";
  }
  Recipe recipe = tiles();
  recipe.patchSize = 32;
  const Outcome reference = performNatively(drawingPatches(recipe, 8));
  recipe.control = controlShader(32, R"(
    layout(location = 0) patch out vec4 sum;
    layout(location = 1) out vec3 partial[];
    void add(int away) {
      if (gl_InvocationID < away) partial[gl_InvocationID] += partial[gl_InvocationID + away];
    }
    void main() {
      partial[gl_InvocationID] = colors[gl_InvocationID].rgb * (gl_InvocationID + 1);)" +
                                         steps + R"(
      barrier();
      if (gl_InvocationID == 31) sum = vec4(partial[0] + vec3(0, 32, 0), 1);
      if (gl_InvocationID == 20) setLevels(3);
    })");
  expectSameOutcome(reference, perform(stack(), drawingPatches(recipe, 8)));
}

// Vulkan allows more runs, so the counts are spelled out.
TEST_P(PatchData, SideEffectsHappenOnce) {
  const Outcome outcome = perform(stack(), [](Studio& s) {
    s.freshStores(6);
    drawingPatches({.control = controlShader(5, R"(
                      void main() {
                        setLevels(gl_PrimitiveID);
                        atomicAdd(stores[0], 1);
                      })"),
                    .evaluation = evaluationShader("quads", R"(
                      void main() {
                        tile(vec4(1));
                        atomicAdd(stores[1 + gl_PrimitiveID], 1);
                      })")})(s);
  });
  EXPECT_EQ(outcome.buffers.at(0), (std::vector<uint32_t>{25, 0, 4, 9, 16, 25}));
}

TEST_P(PatchData, PrimitiveIdReachesTheFragmentShader) {
  Recipe direct = tiles();
  direct.fragment = R"(
    layout(location = 0) out vec4 result;
    void main() { result = vec4(gl_PrimitiveID, 0, 0, 1); })";
  Recipe spelledOut = tiles();
  spelledOut.evaluation =
      evaluationShader("quads", "void main() { tile(vec4(gl_PrimitiveID, 0, 0, 1)); }");
  expectSameOutcome(performNatively(drawingPatches(spelledOut)),
                    perform(stack(), drawingPatches(direct)));
}

}  // namespace
}  // namespace underpass::test
