// Creating modules and pipelines: failures, warnings, batches and ignored pointers.

#include <cstdlib>
#include <cstring>
#include <thread>

#include "tests/layer/bench.h"
#include "tests/layer/messages.h"
#include "tests/support/compare.h"
#include "tests/support/programs.h"
#include "tests/support/renderer.h"
#include "tests/support/shapes.h"

namespace underpass::test {
namespace {

Draw clipping() { return drawWith({}, rectangle({.planes = {kDiagonal}})); }
Draw unaffected() { return drawWith({.clip = 0}, rectangle({})); }

// Takes all 16 locations of a device with 64 components.
Draw crowded() {
  return {.shaders = {vertexShader(R"(
            layout(location = 1) out vec4 rest[15];
            void main() {
              place();
              for (int i = 0; i < 15; ++i) rest[i] = color * i;
              gl_ClipDistance[0] = distanceIn(0);
            })"),
                      fragmentShader(R"(
            layout(location = 1) in vec4 rest[15];
            void main() { outColor = color + rest[pixel() % 15]; })")}};
}

// Validation counts built-ins against the limit, and so objects to the crowded shaders themselves.
Stack fewVaryings() {
  return {.validation = false, .hide = "clip_distance,cull_distance,varyings_above_64"};
}

TEST(LinkedLibraries, KeepWhatOnlyOneOfThemSays) {
  Bench bench({.validation = false, .routes = true});
  const PipelineInfo whole = bench.describe(clipping());
  const VkPipelineRobustnessCreateInfoEXT robust{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
      .vertexInputs = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_EXT};
  constexpr auto kRendering = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO;
  const VkPipelineRenderingCreateInfo views{kRendering, nullptr, 0b11};
  const VkPipelineRenderingCreateInfo formats{kRendering, nullptr, 0, 1, &kColorFormat};
  const std::pair<VkFlags, const void*> parts[] = {
      {VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT, &robust},
      {VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
           VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT,
       &views},
      {VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT, &formats}};
  std::vector<VkPipeline> libraries;
  for (const auto& [flags, chain] : parts) {
    const VkGraphicsPipelineLibraryCreateInfoEXT which{
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, const_cast<void*>(chain),
        flags};
    VkGraphicsPipelineCreateInfo info = whole.info;
    info.pNext = &which;
    info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    info.renderPass = VK_NULL_HANDLE;
    if (chain != &views) info.stageCount = 0;
    libraries.push_back(bench.objects.pipeline(info));
  }
  const VkPipelineLibraryCreateInfoKHR linked{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                              nullptr, 3, libraries.data()};
  bench.objects.pipeline(
      {.sType = whole.info.sType, .pNext = &linked, .layout = whole.info.layout});
  const ReceivedStage& vertex = journal().pipelines.back().at(0);
  EXPECT_EQ(vertex.viewMask, views.viewMask);
  EXPECT_EQ(vertex.vertexInputs, robust.vertexInputs);
}

// `live` counts the blocks that the driver has not given back.
VkAllocationCallbacks countingAllocator(int& live) {
  return {.pUserData = &live,
          .pfnAllocation =
              [](void* count, size_t size, size_t alignment, VkSystemAllocationScope) {
                ++*static_cast<int*>(count);
                return std::aligned_alloc(alignment,
                                          (size + alignment - 1) / alignment * alignment);
              },
          .pfnReallocation = [](void*, void*, size_t, size_t, VkSystemAllocationScope) -> void* {
            return nullptr;
          },
          .pfnFree =
              [](void* count, void* block) {
                if (block) --*static_cast<int*>(count);
                std::free(block);
              }};
}

TEST(LinkedLibraries, HoldNothingOfAnAllocatorThatMayGo) {
  int live = 0;
  const VkAllocationCallbacks allocator = countingAllocator(live);
  Bench bench({.routes = true});
  VkDevice device = bench.device.handle();
  const VkSubpassDescription subpass{};
  const VkRenderPassCreateInfo passInfo{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                        .subpassCount = 1,
                                        .pSubpasses = &subpass};
  const VkPipelineLayoutCreateInfo layoutInfo{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
  const VkGraphicsPipelineLibraryCreateInfoEXT part{
      VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, nullptr,
      VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT};
  PipelineInfo library = bench.describe(drawWith({.fragment = ""}, {}));
  library.info.pNext = &part;
  library.info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
  ASSERT_EQ(vkCreateRenderPass(device, &passInfo, &allocator, &library.info.renderPass),
            VK_SUCCESS);
  ASSERT_EQ(vkCreatePipelineLayout(device, &layoutInfo, &allocator, &library.info.layout),
            VK_SUCCESS);
  EXPECT_EQ(bench.create({library.info}), VK_SUCCESS);
  vkDestroyRenderPass(device, library.info.renderPass, &allocator);
  vkDestroyPipelineLayout(device, library.info.layout, &allocator);
  EXPECT_EQ(live, 0);
}

TEST(MalformedModule, FailsWithAMessage) {
  const Spirv good = clipping().shaders[0].code;
  const auto edited = [&](size_t index, uint32_t word) {
    Spirv code = good;
    code.at(index) = word;
    return code;
  };
  const std::pair<const char*, Spirv> modules[] = {
      {"wrong magic number", edited(0, 0x12345678)},
      {"half a header", {good.begin(), good.begin() + 3}},
      {"ids beyond the bound", edited(3, 2)},
      {"instruction of no length", edited(5, 17)},
      {"instruction past the end", edited(good.size() - 1, 0x00100038)},
      {"unfinished function", {good.begin(), good.end() - 2}},
  };
  Device device;
  for (const auto& [name, code] : modules) {
    SCOPED_TRACE(name);
    const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = code.size() * sizeof(uint32_t),
                                        .pCode = code.data()};
    VkShaderModule module{};
    const size_t received = journal().modules.size();
    EXPECT_EQ(vkCreateShaderModule(device.handle(), &info, nullptr, &module), VK_ERROR_UNKNOWN);
    EXPECT_EQ(journal().modules.size(), received);
    EXPECT_NE(namedShader(expectOneMessage(device.instance(), kError, {"malformed"})), "");
  }
  expectSame(renderReference({.draws = {clipping()}}), render(device, {.draws = {clipping()}}));
}

TEST(NoFreeVarying, FailsOnlyThatPipeline) {
  Bench bench(fewVaryings());
  EXPECT_EQ(bench.create({bench.describe(clipping()).info, bench.describe(crowded()).info,
                          bench.describe(unaffected()).info, bench.describe(clipping()).info}),
            VK_ERROR_UNKNOWN);
  EXPECT_EQ(bench.outcome(), "M0MM");
  EXPECT_NE(namedShader(expectOneMessage(bench.device.instance(), kError, {"no free varying"})),
            "");
}

TEST(NoFreeVarying, EndsTheBatchUnderEarlyReturn) {
  Bench bench(fewVaryings());
  PipelineInfo failing = bench.describe(crowded());
  failing.info.flags = VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
  EXPECT_EQ(bench.create(
                {bench.describe(clipping()).info, failing.info, bench.describe(unaffected()).info}),
            VK_ERROR_UNKNOWN);
  EXPECT_EQ(bench.outcome(), "M00");
}

TEST(NoFreeVarying, DependsOnTheDevicesLimit) {
  Bench bench;
  EXPECT_EQ(bench.create({bench.describe(crowded()).info}), VK_SUCCESS);
  expectNoComplaint(bench.device.instance());
}

TEST(Batch, KeepsOrderAndDerivatives) {
  Bench bench;
  const Draw plain = unaffected();
  PipelineInfo base = bench.describe(clipping());
  PipelineInfo derived = bench.describe(clipping());
  base.info.flags = VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT;
  derived.info.flags = VK_PIPELINE_CREATE_DERIVATIVE_BIT;
  derived.info.basePipelineIndex = 0;
  const size_t first = journal().pipelines.size();
  EXPECT_EQ(bench.create({base.info, bench.describe(plain).info, derived.info}), VK_SUCCESS);
  EXPECT_EQ(bench.outcome(), "MMM");
  ASSERT_EQ(journal().pipelines.size(), first + 3);
  EXPECT_TRUE(canDropSamples(journal().pipelines[first]));
  expectUntouched(plain, journal().pipelines[first + 1]);
  EXPECT_TRUE(codeOf(journal().pipelines[first], Stage::Fragment) ==
              codeOf(journal().pipelines[first + 2], Stage::Fragment))
      << "the driver's cache needs the same code each time";
}

TEST(Batch, FeedbackCountsOnlyTheApplicationsStages) {
  Bench bench;
  constexpr uint64_t kUntouched = 12345;
  VkPipelineCreationFeedback whole{};
  VkPipelineCreationFeedback stages[2] = {{}, {.duration = kUntouched}};
  const VkPipelineCreationFeedbackCreateInfo feedback{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO,
      .pPipelineCreationFeedback = &whole,
      .pipelineStageCreationFeedbackCount = 1,
      .pPipelineStageCreationFeedbacks = stages};
  PipelineInfo depthOnly = bench.describe(drawWith({.fragment = ""}, {}));
  depthOnly.info.pNext = &feedback;
  EXPECT_EQ(bench.create({depthOnly.info}), VK_SUCCESS);
  EXPECT_EQ(journal().pipelines.back().size(), 2u);
  EXPECT_TRUE(whole.flags & VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT);
  EXPECT_EQ(stages[1].duration, kUntouched);
}

TEST(AddedFragmentShader, SuitsAlphaToCoverage) {
  Bench bench({}, {.samples = VK_SAMPLE_COUNT_4_BIT});
  Draw draw = drawWith({.fragment = ""}, {});
  draw.alphaToCoverage = true;
  EXPECT_EQ(bench.create({bench.describe(draw).info}), VK_SUCCESS);
  EXPECT_TRUE(canDropSamples(journal().pipelines.back()));
}

TEST(Modules, ServeSeveralPipelinesWithAndWithoutClipping) {
  Bench bench;
  const Draw plain = unaffected();
  const PipelineInfo whole = bench.describe(plain);
  PipelineInfo cut = bench.describe(clipping());
  const VkPipelineShaderStageCreateInfo stages[] = {cut.info.pStages[0], whole.info.pStages[1]};
  cut.info.pStages = stages;
  ASSERT_EQ(bench.create({cut.info}), VK_SUCCESS);
  EXPECT_TRUE(canDropSamples(journal().pipelines.back()));
  ASSERT_EQ(bench.create({whole.info}), VK_SUCCESS);
  expectUntouched(plain, journal().pipelines.back());
}

TEST(Modules, ComputeShaderMayDeclareTheCapability) {
  Bench bench;
  const std::string text = disassemble(glslShader(Stage::Compute, "void main() {}").code);
  bench.objects.computePipeline(assemble("OpCapability ClipDistance\n" + text),
                                bench.target.layout);
  EXPECT_EQ(disassemble(codeOf(journal().pipelines.back(), Stage::Compute)).find("ClipDistance"),
            std::string::npos);
  vkDestroyShaderModule(bench.device.handle(), VK_NULL_HANDLE, nullptr);
}

TEST(Modules, AreCreatedFromSeveralThreads) {
  Bench bench;
  const Draw draw = clipping();
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      Objects objects(bench.device);
      for (int i = 0; i < 8; ++i) EXPECT_NO_THROW(objects.pipeline(bench.describe(draw).info));
    });
  }
}

template <typename T>
void spoil(const T*& pointer) {
  std::memset(static_cast<void*>(&pointer), 0xff, sizeof(void*));
}

// Validation follows some of these pointers itself.
TEST(IgnoredPointers, UnderRasterizerDiscard) {
  Bench bench({.validation = false});
  Draw draw = drawWith({.fragment = ""}, {});
  draw.rasterizerDiscard = true;
  PipelineInfo pipeline = bench.describe(draw);
  spoil(pipeline.info.pTessellationState);
  spoil(pipeline.info.pViewportState);
  spoil(pipeline.info.pMultisampleState);
  spoil(pipeline.info.pDepthStencilState);
  spoil(pipeline.info.pColorBlendState);
  EXPECT_EQ(bench.create({pipeline.info}), VK_SUCCESS);
  EXPECT_EQ(journal().pipelines.back().size(), 1u);
}

// Vulkan forbids that shader, and DXVK gives it.
TEST(RasterizerDiscard, TakesTheFragmentShaderFromARewrittenPipeline) {
  Bench bench({.validation = false});
  Draw draw = drawWith({}, {});
  draw.rasterizerDiscard = true;
  PipelineInfo pipeline = bench.describe(draw);
  ASSERT_EQ(pipeline.info.stageCount, 2u);
  EXPECT_EQ(bench.create({pipeline.info}), VK_SUCCESS);
  EXPECT_EQ(journal().pipelines.back().size(), 1u);
}

TEST(IgnoredPointers, WithoutAColourAttachmentOrDynamicState) {
  Bench bench({.validation = false}, {.colorAttachment = false});
  PipelineInfo pipeline = bench.describe(drawWith({.fragment = ""}, {}));
  VkPipelineDynamicStateCreateInfo none{.sType =
                                            VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO};
  spoil(none.pDynamicStates);
  pipeline.info.pDynamicState = &none;
  spoil(pipeline.info.pTessellationState);
  spoil(pipeline.info.pColorBlendState);
  EXPECT_EQ(bench.create({pipeline.info}), VK_SUCCESS);
  EXPECT_TRUE(canDropSamples(journal().pipelines.back()));
}

void expectWarnsOnce(const Draw& draw, const char* cause) {
  for (int device = 0; device < 2; ++device) {
    Bench bench({.settings = {{"EXACT_CLIPPING", "false"}}});
    for (int pipeline = 0; pipeline < 2; ++pipeline) {
      EXPECT_EQ(bench.create({bench.describe(draw).info}), VK_SUCCESS);
    }
    expectOneMessage(bench.device.instance(), kWarning, {"not exact", cause});
  }
  Bench exact;
  EXPECT_EQ(exact.create({exact.describe(draw).info}), VK_SUCCESS);
  expectNoComplaint(exact.device.instance());
}

TEST(Inexact, PolygonModesWarnOnce) {
  for (const VkPolygonMode mode : {VK_POLYGON_MODE_LINE, VK_POLYGON_MODE_POINT}) {
    Draw draw = clipping();
    draw.polygonMode = mode;
    expectWarnsOnce(draw, "polygon mode");
  }
}

constexpr const char* kEarlyTestsWithStores = R"(
  layout(early_fragment_tests) in;
  void main() { outColor = color; stores[pixel()] = 1; })";

TEST(Inexact, EarlyTestsWithSideEffectsWarnOnce) {
  expectWarnsOnce(drawWith({.fragment = kEarlyTestsWithStores}, {}), "early fragment tests");
}

TEST(Inexact, EarlyTestsStillGuardSideEffects) {
  Scene scene{
      .draws = {drawWith({.clip = 0}, wedge({.depth = 0.25f})),
                drawWith({.fragment = kEarlyTestsWithStores}, rectangle({.planes = {kDiagonal}}))}};
  scene.draws[1].depthCompare = VK_COMPARE_OP_LESS;
  Device device({.settings = {{"EXACT_CLIPPING", "false"}}});
  EXPECT_TRUE(render(device, scene).storage == renderReference(scene).storage);
}

TEST(Inexact, NoWarningWithoutDistances) {
  Bench bench;
  Draw draw = drawWith({.clip = 0, .fragment = kEarlyTestsWithStores}, {});
  draw.polygonMode = VK_POLYGON_MODE_LINE;
  EXPECT_EQ(bench.create({bench.describe(draw).info}), VK_SUCCESS);
  expectNoComplaint(bench.device.instance());
}

TEST(SeveralDevices, EachFollowsItsOwnDriver) {
  const Scene scene{.draws = {clipping()}};
  const Picture reference = renderReference(scene);
  auto gone = std::make_unique<Device>();
  Device poor;
  Device capable({.hide = ""});
  Renderer emulated(poor, scene);
  gone.reset();
  const Picture picture = render(capable, scene);
  expectUntouched(scene.draws[0], picture.received[0]);
  expectSame(reference, picture);
  expectSame(reference, emulated.draw());
}

// Lavapipe has no identifiers, so validation would object.
TEST(ModuleIdentifiers, SendTheApplicationBackForTheCode) {
  Bench bench({.validation = false});
  const uint8_t bytes[4] = {};
  const VkPipelineShaderStageModuleIdentifierCreateInfoEXT identifier{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT, nullptr,
      sizeof bytes, bytes};
  const PipelineInfo whole = bench.describe(clipping());
  std::vector stages(whole.info.pStages, whole.info.pStages + 2);
  stages[1].module = VK_NULL_HANDLE;
  stages[1].pNext = &identifier;
  VkGraphicsPipelineCreateInfo named = whole.info;
  named.flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
  named.pStages = stages.data();
  EXPECT_EQ(bench.create({named, whole.info}), VK_PIPELINE_COMPILE_REQUIRED);
  EXPECT_EQ(bench.outcome(), "0M");
  expectNoComplaint(bench.device.instance());
}

}  // namespace
}  // namespace underpass::test
