// Tests of emulated stages record their own commands, once natively and once under the layer.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <optional>

#include "tests/support/device.h"
#include "tests/support/scene.h"
#include "tests/support/shader_tools.h"

namespace underpass::test {

constexpr uint32_t kWidth = 64;
constexpr uint32_t kHeight = 256;
constexpr uint32_t kBandHeight = 8;

// Every source follows a prelude with `push.row`, `push.a`, `push.b`, `push.c`, `push.rest[28]`,
// `uint stores[]` at set 0, and `vec4 at(vec2)`, the position of a point of the current band.

// Draws `value.xy`, in the colour (VertexIndex, InstanceIndex, value.z, 1).
extern const char* const kPlainVertex;
extern const char* const kFlatFragment;

// A geometry shader with `colors[]` coming in, `color` going out, and `put(vec2, vec4)` to emit.
std::string geometryShader(const std::string& input, const std::string& output,
                           const std::string& source);
// One that lists its input as pixels: a column for each PrimitiveId, a row for each vertex.
std::string ledger(const std::string& input);

// What a recipe may change freely.
struct FixedState {
  std::vector<VkViewport>& viewports;
  std::vector<VkRect2D>& scissors;
  VkPipelineViewportStateCreateInfo& viewport;
  VkPipelineRasterizationStateCreateInfo& rasterization;
  VkPipelineDepthStencilStateCreateInfo& tests;
};

// Colours are added to half of what was there, so that the picture shows order and repeats.
struct Recipe {
  std::string vertex = kPlainVertex;
  std::string control;
  std::string evaluation;
  std::string geometry;
  std::string fragment = kFlatFragment;  // Empty to discard everything before the rasterizer.
  VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;  // Unless it tessellates.
  uint32_t patchSize = 3;
  bool lowerLeftOrigin = false;
  VkCullModeFlags cull = VK_CULL_MODE_NONE;
  bool restart = false;
  bool lastVertexProvokes = false;
  std::vector<VkDynamicState> dynamic;
  std::vector<VkVertexInputBindingDescription> bindings = {{0, sizeof(Vec4)}};
  std::vector<VkVertexInputAttributeDescription> attributes = {
      {0, 0, VK_FORMAT_R32G32B32A32_SFLOAT}};
  std::vector<VkVertexInputBindingDivisorDescriptionEXT> divisors;
  VkPolygonMode polygonMode = VK_POLYGON_MODE_FILL;
  uint16_t stipple = 0;  // The pattern of its lines, unless it is 0.
  bool writesDepth = false;
  VkPipelineCreateFlags flags = 0;
  uint32_t viewports = 1;
  uint32_t subpass = 0;
  uint32_t constant = 0;  // Specialization constant 0 of every stage.
  int spirvMinor = 0;
  VkPipelineLayout layout{};  // In place of the studio's.
  VkPipelineCache cache{};
  bool libraries = false;                             // Whether it is linked from four.
  std::function<void(std::map<Stage, Spirv>&)> edit;  // For what GLSL cannot say.
  std::function<void(const FixedState&)> fix;
};

struct Canvas {
  uint32_t layers = 1;
  bool volume = false;  // The layers are slices of a 3D image.
  uint32_t subpasses =
      0;  // Of a render pass object that clears; 0 for dynamic rendering, which loads.
  VkPipelineStageFlags awaiting =
      0;  // The stages that wait for the last subpass's shaders' stores.
  std::optional<VkSubpassDependency> selfDependency;
  uint32_t viewMask = 0;
  // A render pass object's first subpass may write it, and the others may sample it.
  bool depth = false;
  VkFormat depthFormat = VK_FORMAT_D32_SFLOAT;
  bool resolves = false;  // In place of that, the first may draw on four samples, and resolve them.
  bool input = false;     // Whether the picture is also an input attachment of each subpass.
  VkAttachmentStoreOp store = VK_ATTACHMENT_STORE_OP_STORE;  // In dynamic rendering.
};

struct Band {
  std::string name;
  bool empty;
};

struct Outcome {
  std::vector<Vec4> pixels;  // By layer, then row.
  std::vector<Band> bands;
  std::vector<std::vector<uint32_t>> buffers;
};

// A cleared picture, and a command buffer that has zigzag() bound as its vertices.
class Studio {
 public:
  Studio(Device& device, const Canvas& canvas);

  VkPipeline pipeline(const Recipe& recipe);
  void bind(VkPipeline pipeline) const;
  void use(const Recipe& recipe) { bind(pipeline(recipe)); }
  // With the state that a command buffer starts with, which a multiview pass takes away.
  void useAfresh(const Recipe& recipe);
  VkPipeline computePipeline(const std::string& source);

  VkDescriptorSetLayout setLayout(const std::vector<VkDescriptorSetLayoutBinding>& bindings,
                                  VkDescriptorSetLayoutCreateFlags flags = 0);
  VkPipelineLayout pipelineLayout(const std::vector<VkDescriptorSetLayout>& sets);
  // A set whose only descriptor is at binding 0.
  VkDescriptorSet set(VkDescriptorSetLayout layout, VkDescriptorType type,
                      const VkDescriptorBufferInfo& buffer,
                      const VkDescriptorImageInfo* image = nullptr);

  // A zeroed buffer that is part of the outcome. The reference must write to it.
  Buffer output(size_t words, VkBufferUsageFlags usage);
  void bindStores(const Buffer& buffer,
                  VkPipelineBindPoint point = VK_PIPELINE_BIND_POINT_GRAPHICS);
  Buffer freshStores(size_t words = 256);
  // Adds numbers that the host has read to the outcome.
  void note(std::vector<uint32_t> values) { notes_.push_back(std::move(values)); }
  VkQueryPool queries(VkQueryType type, uint32_t count,
                      VkQueryPipelineStatisticFlags statistics = 0);
  VkEvent event();
  // Clears a new image, and flushes. Its layout is then GENERAL.
  void fill(const Image& image, const VkClearColorValue& color);
  // Flushes, and reads that many 64-bit values of the first query.
  std::vector<uint64_t> resultsOf(VkQueryPool pool, size_t values);

  void bindVertices(VkBuffer buffer, VkDeviceSize offset = 0, uint32_t binding = 0) const;
  // Narrows them to the type, and binds them at an offset.
  void bindIndices(const std::vector<uint32_t>& indices, VkIndexType type = VK_INDEX_TYPE_UINT32);
  // Moves on to the next rows of the picture, in which the reference must draw unless `empty`.
  void band(const std::string& name, bool empty = false);
  // From `push.a` on.
  void push(const std::vector<int32_t>& values) const;
  void draw(uint32_t vertices, uint32_t instances = 1, uint32_t first = 0,
            uint32_t firstInstance = 0) const;
  void barrier(VkPipelineStageFlags from, VkAccessFlags written, VkPipelineStageFlags to,
               VkAccessFlags accessed) const;

  void beginPass(VkRenderingFlags flags = 0, bool clear = false);
  void endPass();
  // Records a secondary command buffer that continues the pass.
  VkCommandBuffer secondary(const std::function<void()>& record, uint32_t subpass = 0,
                            VkRenderingFlags flags = 0);
  // And one that has whole passes.
  VkCommandBuffer secondaryWithPasses(const std::function<void()>& record,
                                      const void* inherited = nullptr);
  // Ends the command buffer and begins another. They are submitted together.
  void nextCommands();
  // Submits what is recorded so far, and waits.
  void flush(int times = 1);
  // The same, where `submit` does both.
  void flushWith(const std::function<void(VkQueue, VkSubmitInfo)>& submit);
  Outcome finish();

  Objects objects;
  VkCommandBuffer commands{};
  VkDescriptorSetLayout storesLayout{};
  VkPipelineLayout layout{};
  VkImageView view{};
  Image depth;    // If the canvas has it.
  Buffer zigzag;  // Vertex i is (2 + i / 2 % 15 * 4, 1 + i % 2 * 4, 100 + i, 1).

 private:
  void setFirstState() const;
  void createImage();
  void createRenderPass();
  void beginCommands(const VkCommandBufferInheritanceInfo* inherited = nullptr,
                     VkCommandBufferUsageFlags usage = 0);
  VkPipeline link(VkGraphicsPipelineCreateInfo info);

  Canvas canvas_;
  VkImage image_{};
  VkRenderPass renderPass_{};
  VkFramebuffer framebuffer_{};
  VkCommandPool pool_{};
  VkRenderingFlags passFlags_ = 0;
  std::vector<VkCommandBuffer> ended_;
  std::vector<Band> bands_;
  std::vector<Buffer> outputs_;
  std::vector<std::vector<uint32_t>> notes_;
};

// An extension's command, for a studio's device.
#define UNDERPASS_EXT(studio, name) UNDERPASS_DEVICE_COMMAND((studio).objects.device(), name)

using Script = std::function<void(Studio&)>;

// Fails the test if the layer warns.
Outcome perform(const Stack& stack, const Script& script, const Canvas& canvas = {});
void expectSameOutcome(const Outcome& expected, const Outcome& actual);
// Runs natively. Fails the test if a band or a buffer is left untouched.
Outcome performNatively(const Script& script, const Canvas& canvas = {}, bool robust = false);

// How many times its usual work a random test does: UNDERPASS_TEST_SCALE, or 1.
uint32_t testScale();

// Lavapipe without geometry shaders, without tessellation, and without both and more; SwiftShader;
// a played driver, on which tests/render/needs.txt says what cannot run; and lavapipe with its own
// stages and distances, but without all that the layer adds around them.
enum class Platform : uint8_t {
  OwnTessellation,
  OwnGeometry,
  PoorLavapipe,
  SwiftShader,
  Played,
  OwnStages
};
void PrintTo(Platform platform, std::ostream* out);
Stack stackOf(Platform platform);

// While it lasts, the reference plays the same driver as the platform.
class StageTest : public testing::TestWithParam<Platform> {
 protected:
  StageTest();
  ~StageTest() override;

  static bool onLavapipe() { return GetParam() != Platform::SwiftShader; }
  static Stack stack() { return stackOf(GetParam()); }
  // Returns the reference.
  static Outcome compare(const Script& script, const Canvas& canvas = {});

 private:
  std::string profileBefore_;
};

#define UNDERPASS_ON(suite, ...) \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values(__VA_ARGS__), testing::PrintToStringParamName())
#define UNDERPASS_ON_LAVAPIPE(suite) UNDERPASS_ON(suite, Platform::Played, Platform::PoorLavapipe)
#define UNDERPASS_ON_ALL(suite) \
  UNDERPASS_ON(suite, Platform::Played, Platform::PoorLavapipe, Platform::SwiftShader)

}  // namespace underpass::test
