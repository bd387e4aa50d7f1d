#include "tests/render/stages/studio.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "tests/layer/messages.h"
#include "tests/support/compare.h"
#include "tests/support/pipeline.h"
#include "tests/support/selection.h"

namespace underpass::test {
namespace {

constexpr VkShaderStageFlags kStages = VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_COMPUTE_BIT;
constexpr VkPipelineStageFlags kColorStage = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
constexpr VkAccessFlags kColorAccess =
    VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT;
constexpr VkImageSubresourceRange kWhole{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0,
                                         VK_REMAINING_ARRAY_LAYERS};
constexpr VkRect2D kArea{{}, {kWidth, kHeight}};
// Alpha stays 0, as it counts the fragments.
constexpr VkClearValue kBackground{.color = {.float32 = {0, 0, 8, 0}}};

size_t bandOf(size_t pixel) { return pixel / kWidth % kHeight / kBandHeight; }

}  // namespace

Studio::Studio(Device& device, const Canvas& canvas) : objects(device), canvas_(canvas) {
  storesLayout = setLayout({{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, kStages}});
  layout = pipelineLayout({storesLayout});
  pool_ = objects.create(vkCreateCommandPool, vkDestroyCommandPool,
                         {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO});
  std::vector<Vec4> vertices(256);
  for (int i = 0; i < 256; ++i) {
    const int column = i / 2 % 15;
    vertices[i] = {2.0f + column * 4, 1.0f + i % 2 * 4, 100.0f + i, 1};
  }
  zigzag = objects.bufferOf(vertices, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
  beginCommands();
  createImage();
  if (canvas.subpasses) createRenderPass();
  flush();
}

void Studio::createImage() {
  image_ = objects.create(
      vkCreateImage, vkDestroyImage,
      {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
       .flags = canvas_.volume ? VkFlags{VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT} : 0,
       .imageType = canvas_.volume ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
       .format = kColorFormat,
       .extent = {kWidth, kHeight, canvas_.volume ? canvas_.layers : 1},
       .mipLevels = 1,
       .arrayLayers = canvas_.volume ? 1 : canvas_.layers,
       .samples = VK_SAMPLE_COUNT_1_BIT,
       .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                (canvas_.input ? VkFlags{VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT} : 0)});
  VkMemoryRequirements requirements;
  vkGetImageMemoryRequirements(objects.device(), image_, &requirements);
  UNDERPASS_CHECK(
      vkBindImageMemory(objects.device(), image_, objects.allocate(requirements, 0), 0));
  view = objects.create(vkCreateImageView, vkDestroyImageView,
                        {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                         .image = image_,
                         .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                         .format = kColorFormat,
                         .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, canvas_.layers}});
  const VkImageMemoryBarrier general{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                     .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                     .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                     .image = image_,
                                     .subresourceRange = kWhole};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT,
                       0, 0, nullptr, 0, nullptr, 1, &general);
  const VkClearColorValue zero{};
  vkCmdClearColorImage(commands, image_, VK_IMAGE_LAYOUT_GENERAL, &zero, 1, &kWhole);
  barrier(VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT, kColorStage, kColorAccess);
}

void Studio::createRenderPass() {
  VkAttachmentDescription attachments[] = {
      {.format = kColorFormat,
       .samples = VK_SAMPLE_COUNT_1_BIT,
       .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
       .finalLayout = VK_IMAGE_LAYOUT_GENERAL},
      {.format = canvas_.depthFormat,
       .samples = VK_SAMPLE_COUNT_1_BIT,
       .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
       .storeOp = VK_ATTACHMENT_STORE_OP_NONE,
       .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
       .finalLayout = VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL}};
  const VkAttachmentReference color{0, VK_IMAGE_LAYOUT_GENERAL};
  const VkAttachmentReference written{1, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL};
  const VkAttachmentReference sampled{1, attachments[1].finalLayout};
  std::vector<VkSubpassDescription> subpasses(
      canvas_.subpasses, {.inputAttachmentCount = canvas_.input,
                          .pInputAttachments = &color,
                          .colorAttachmentCount = 1,
                          .pColorAttachments = &color,
                          .pDepthStencilAttachment = canvas_.depth ? &sampled : nullptr});
  if (canvas_.depth) {
    subpasses[0].pDepthStencilAttachment = &written;
    depth = objects.image(attachments[1].format, kHeight, 1, VK_SAMPLE_COUNT_1_BIT,
                          VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
  }
  const VkAttachmentReference samples{1, VK_IMAGE_LAYOUT_GENERAL};
  VkImageView second = depth.view;
  if (canvas_.resolves) {
    attachments[1] = attachments[0];
    attachments[1].samples = VK_SAMPLE_COUNT_4_BIT;
    subpasses[0].pColorAttachments = &samples;
    subpasses[0].pResolveAttachments = &color;
    second = objects
                 .image(kColorFormat, kHeight, 1, VK_SAMPLE_COUNT_4_BIT,
                        VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT)
                 .view;
  }
  // The first comes from outside, and also names the geometry stage, which the driver lacks.
  std::vector<VkSubpassDependency> dependencies = {
      {VK_SUBPASS_EXTERNAL, 0, kColorStage | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
       kColorStage | VK_PIPELINE_STAGE_GEOMETRY_SHADER_BIT,
       kColorAccess | VK_ACCESS_SHADER_WRITE_BIT, kColorAccess | VK_ACCESS_SHADER_READ_BIT}};
  constexpr VkFlags kTests =
      VK_PIPELINE_STAGE_EARLY_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_LATE_FRAGMENT_TESTS_BIT;
  if (canvas_.depth) {
    dependencies.push_back(
        {VK_SUBPASS_EXTERNAL, 0, kTests, kTests, 0, VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT});
  }
  for (uint32_t i = 1; i < canvas_.subpasses; ++i) {
    dependencies.push_back({i - 1, i, kColorStage, kColorStage, kColorAccess, kColorAccess});
    if (canvas_.depth) {
      dependencies.push_back({i - 1, i, kTests, VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
                              VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT,
                              VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT});
    }
    if (canvas_.input) {
      dependencies.push_back({i - 1, i, kColorStage, VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT,
                              kColorAccess, VK_ACCESS_INPUT_ATTACHMENT_READ_BIT});
    }
    if (!canvas_.awaiting) continue;
    dependencies.push_back({i - 1, i, VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT, canvas_.awaiting,
                            VK_ACCESS_SHADER_WRITE_BIT, VK_ACCESS_SHADER_READ_BIT});
  }
  if (canvas_.selfDependency) dependencies.push_back(*canvas_.selfDependency);
  const std::vector masks(canvas_.subpasses, canvas_.viewMask);
  const VkRenderPassMultiviewCreateInfo views{VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
                                              nullptr, canvas_.subpasses, masks.data()};
  const VkImageView images[] = {view, second};
  renderPass_ = objects.create(vkCreateRenderPass, vkDestroyRenderPass,
                               {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                .pNext = canvas_.viewMask ? &views : nullptr,
                                .attachmentCount = second ? 2U : 1U,
                                .pAttachments = attachments,
                                .subpassCount = canvas_.subpasses,
                                .pSubpasses = subpasses.data(),
                                .dependencyCount = static_cast<uint32_t>(dependencies.size()),
                                .pDependencies = dependencies.data()});
  framebuffer_ = objects.create(vkCreateFramebuffer, vkDestroyFramebuffer,
                                {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                 .renderPass = renderPass_,
                                 .attachmentCount = second ? 2U : 1U,
                                 .pAttachments = images,
                                 .width = kWidth,
                                 .height = kHeight,
                                 .layers = canvas_.viewMask ? 1 : canvas_.layers});
}

void Studio::bind(VkPipeline pipeline) const {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
}

VkDescriptorSetLayout Studio::setLayout(const std::vector<VkDescriptorSetLayoutBinding>& bindings,
                                        VkDescriptorSetLayoutCreateFlags flags) {
  return objects.create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                        {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                         .flags = flags,
                         .bindingCount = static_cast<uint32_t>(bindings.size()),
                         .pBindings = bindings.data()});
}

VkPipelineLayout Studio::pipelineLayout(const std::vector<VkDescriptorSetLayout>& sets) {
  const VkPushConstantRange range{kStages, 0, 128};
  return objects.create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                        {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                         .setLayoutCount = static_cast<uint32_t>(sets.size()),
                         .pSetLayouts = sets.data(),
                         .pushConstantRangeCount = 1,
                         .pPushConstantRanges = &range});
}

VkDescriptorSet Studio::set(VkDescriptorSetLayout setLayout, VkDescriptorType type,
                            const VkDescriptorBufferInfo& buffer,
                            const VkDescriptorImageInfo* image) {
  const VkDescriptorPoolSize size{type, 1};
  const VkDescriptorSetAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = objects.create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                       {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = 1,
                                        .poolSizeCount = 1,
                                        .pPoolSizes = &size}),
      .descriptorSetCount = 1,
      .pSetLayouts = &setLayout};
  VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                             .descriptorCount = 1,
                             .descriptorType = type,
                             .pImageInfo = image,
                             .pBufferInfo = &buffer};
  UNDERPASS_CHECK(vkAllocateDescriptorSets(objects.device(), &allocation, &write.dstSet));
  vkUpdateDescriptorSets(objects.device(), 1, &write, 0, nullptr);
  return write.dstSet;
}

Buffer Studio::output(size_t words, VkBufferUsageFlags usage) {
  return outputs_.emplace_back(objects.buffer(words * sizeof(uint32_t), usage));
}

void Studio::bindStores(const Buffer& buffer, VkPipelineBindPoint point) {
  VkDescriptorSet stores =
      set(storesLayout, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, {buffer.handle, 0, VK_WHOLE_SIZE});
  vkCmdBindDescriptorSets(commands, point, layout, 0, 1, &stores, 0, nullptr);
}

Buffer Studio::freshStores(size_t words) {
  const Buffer buffer = output(words, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
  bindStores(buffer);
  return buffer;
}

VkEvent Studio::event() {
  return objects.create(vkCreateEvent, vkDestroyEvent, {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
}

void Studio::fill(const Image& image, const VkClearColorValue& color) {
  const VkImageMemoryBarrier general{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                     .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                     .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                     .image = image.handle,
                                     .subresourceRange = image.range};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT,
                       0, 0, nullptr, 0, nullptr, 1, &general);
  vkCmdClearColorImage(commands, image.handle, general.newLayout, &color, 1, &image.range);
  flush();
}

VkQueryPool Studio::queries(VkQueryType type, uint32_t count,
                            VkQueryPipelineStatisticFlags statistics) {
  VkQueryPool pool = objects.create(vkCreateQueryPool, vkDestroyQueryPool,
                                    {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = type,
                                     .queryCount = count,
                                     .pipelineStatistics = statistics});
  vkCmdResetQueryPool(commands, pool, 0, count);
  return pool;
}

std::vector<uint64_t> Studio::resultsOf(VkQueryPool pool, size_t values) {
  flush();
  std::vector<uint64_t> results(values);
  UNDERPASS_CHECK(vkGetQueryPoolResults(objects.device(), pool, 0, 1, 8 * values, results.data(),
                                        8 * values,
                                        VK_QUERY_RESULT_WAIT_BIT | VK_QUERY_RESULT_64_BIT));
  return results;
}

void Studio::bindVertices(VkBuffer buffer, VkDeviceSize offset, uint32_t binding) const {
  vkCmdBindVertexBuffers(commands, binding, 1, &buffer, &offset);
}

void Studio::bindIndices(const std::vector<uint32_t>& indices, VkIndexType type) {
  const size_t size = type == VK_INDEX_TYPE_UINT32 ? 4 : type == VK_INDEX_TYPE_UINT16 ? 2 : 1;
  const Buffer buffer =
      objects.buffer((indices.size() + 1) * size, VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
  for (size_t i = 0; i < indices.size(); ++i) {
    std::memcpy(&buffer.bytes[(i + 1) * size], &indices[i], size);
  }
  vkCmdBindIndexBuffer(commands, buffer.handle, size, type);
}

void Studio::band(const std::string& name, bool empty) {
  const uint32_t row = bands_.size() * kBandHeight;
  if (row >= kHeight) throw std::runtime_error("the picture is full");
  bands_.push_back({name, empty});
  vkCmdPushConstants(commands, layout, kStages, 0, sizeof(row), &row);
}

void Studio::push(const std::vector<int32_t>& values) const {
  vkCmdPushConstants(commands, layout, kStages, 4, values.size() * 4, values.data());
}

void Studio::draw(uint32_t vertices, uint32_t instances, uint32_t first,
                  uint32_t firstInstance) const {
  vkCmdDraw(commands, vertices, instances, first, firstInstance);
}

void Studio::barrier(VkPipelineStageFlags from, VkAccessFlags written, VkPipelineStageFlags to,
                     VkAccessFlags accessed) const {
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, written, accessed};
  vkCmdPipelineBarrier(commands, from, to, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

void Studio::beginPass(VkRenderingFlags flags, bool clear) {
  passFlags_ = flags;
  if (renderPass_) {
    const VkClearValue clears[] = {kBackground,
                                   canvas_.depth ? VkClearValue{.depthStencil = {1}} : kBackground};
    const VkRenderPassBeginInfo begin{
        VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,    nullptr, renderPass_, framebuffer_, kArea,
        canvas_.depth || canvas_.resolves ? 2U : 1U, clears};
    vkCmdBeginRenderPass(commands, &begin,
                         flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT
                             ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS
                             : VK_SUBPASS_CONTENTS_INLINE);
    return;
  }
  const VkRenderingAttachmentInfo color{
      .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
      .imageView = view,
      .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
      .loadOp = clear ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD,
      .storeOp = canvas_.store,
      .clearValue = kBackground};
  const VkRenderingInfo rendering{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                  .flags = flags,
                                  .renderArea = kArea,
                                  .layerCount = canvas_.layers,
                                  .viewMask = canvas_.viewMask,
                                  .colorAttachmentCount = 1,
                                  .pColorAttachments = &color};
  vkCmdBeginRendering(commands, &rendering);
}

void Studio::endPass() {
  (renderPass_ ? vkCmdEndRenderPass : vkCmdEndRendering)(commands);
  if (passFlags_ & VK_RENDERING_SUSPENDING_BIT) return;
  // No wider than the picture needs, so that it cannot stand in for a barrier of the layer's.
  barrier(kColorStage, kColorAccess, kColorStage, kColorAccess);
}

void Studio::beginCommands(const VkCommandBufferInheritanceInfo* inherited,
                           VkCommandBufferUsageFlags usage) {
  const VkCommandBufferAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = pool_,
      .level = inherited ? VK_COMMAND_BUFFER_LEVEL_SECONDARY : VK_COMMAND_BUFFER_LEVEL_PRIMARY,
      .commandBufferCount = 1};
  UNDERPASS_CHECK(vkAllocateCommandBuffers(objects.device(), &allocation, &commands));
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, usage,
                                       inherited};
  UNDERPASS_CHECK(vkBeginCommandBuffer(commands, &begin));
  setFirstState();
}

void Studio::useAfresh(const Recipe& recipe) {
  setFirstState();
  use(recipe);
}

void Studio::setFirstState() const {
  bindVertices(zigzag.handle);
  const std::array<uint32_t, 32> zeros{};
  vkCmdPushConstants(commands, layout, kStages, 0, sizeof(zeros), zeros.data());
}

VkCommandBuffer Studio::secondary(const std::function<void()>& record, uint32_t subpass,
                                  VkRenderingFlags flags) {
  const VkCommandBufferInheritanceRenderingInfo rendering{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
      .flags = flags,
      .colorAttachmentCount = 1,
      .pColorAttachmentFormats = &kColorFormat,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkCommandBufferInheritanceInfo inherited{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
                                                 renderPass_ ? nullptr : &rendering, renderPass_,
                                                 subpass};
  VkCommandBuffer primary = commands;
  beginCommands(&inherited, VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT |
                                VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
  record();
  UNDERPASS_CHECK(vkEndCommandBuffer(commands));
  return std::exchange(commands, primary);
}

VkCommandBuffer Studio::secondaryWithPasses(const std::function<void()>& record,
                                            const void* inherited) {
  const VkCommandBufferInheritanceInfo noPass{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
                                              inherited};
  VkCommandBuffer primary = commands;
  beginCommands(&noPass, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
  record();
  UNDERPASS_CHECK(vkEndCommandBuffer(commands));
  return std::exchange(commands, primary);
}

void Studio::nextCommands() {
  UNDERPASS_CHECK(vkEndCommandBuffer(commands));
  ended_.push_back(commands);
  beginCommands();
}

void Studio::flush(int times) {
  flushWith([&](VkQueue queue, const VkSubmitInfo& submit) {
    for (int i = 0; i < times; ++i) {
      UNDERPASS_CHECK(vkQueueSubmit(queue, 1, &submit, {}));
      UNDERPASS_CHECK(vkQueueWaitIdle(queue));
    }
  });
}

void Studio::flushWith(const std::function<void(VkQueue, VkSubmitInfo)>& submit) {
  barrier(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
          VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
          VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
  UNDERPASS_CHECK(vkEndCommandBuffer(commands));
  ended_.push_back(commands);
  VkQueue queue{};
  vkGetDeviceQueue(objects.device(), 0, 0, &queue);
  submit(queue, {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                 .commandBufferCount = static_cast<uint32_t>(ended_.size()),
                 .pCommandBuffers = ended_.data()});
  ended_.clear();
  beginCommands();
}

Outcome Studio::finish() {
  Outcome outcome{std::vector<Vec4>(kWidth * kHeight * canvas_.layers), bands_, notes_};
  const Buffer copy =
      objects.buffer(outcome.pixels.size() * sizeof(Vec4), VK_BUFFER_USAGE_TRANSFER_DST_BIT);
  const VkImageMemoryBarrier source{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT,
                                    .oldLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .newLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                                    .image = image_,
                                    .subresourceRange = kWhole};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT,
                       0, 0, nullptr, 0, nullptr, 1, &source);
  const VkBufferImageCopy region{
      .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, canvas_.volume ? 1 : canvas_.layers},
      .imageExtent = {kWidth, kHeight, canvas_.volume ? canvas_.layers : 1}};
  vkCmdCopyImageToBuffer(commands, image_, source.newLayout, copy.handle, 1, &region);
  flush();
  std::memcpy(outcome.pixels.data(), copy.bytes.data(), copy.bytes.size());
  for (const Buffer& buffer : outputs_) {
    auto& words = outcome.buffers.emplace_back(buffer.bytes.size() / sizeof(uint32_t));
    std::memcpy(words.data(), buffer.bytes.data(), buffer.bytes.size());
  }
  return outcome;
}

Outcome perform(const Stack& stack, const Script& script, const Canvas& canvas) {
  Device& device = sharedDevice(stack);
  try {
    Studio studio(device, canvas);
    script(studio);
    Outcome outcome = studio.finish();
    expectNoComplaint(device.instance());
    return outcome;
  } catch (const std::runtime_error&) {
    expectNoComplaint(device.instance());  // Shows why the call failed.
    throw;
  }
}

Outcome performNatively(const Script& script, const Canvas& canvas, bool robust) {
  Stack stack = native();
  stack.synchronizationValidation = stack.stageFeatures = true;
  stack.robust = robust;
  Outcome outcome = perform(stack, script, canvas);
  std::array<bool, kHeight / kBandHeight> drawn{};
  for (size_t i = 0; i < outcome.pixels.size(); ++i) drawn[bandOf(i)] |= outcome.pixels[i][3] != 0;
  for (size_t i = 0; i < outcome.bands.size(); ++i) {
    EXPECT_NE(drawn[i], outcome.bands[i].empty) << "the reference, in " << outcome.bands[i].name;
  }
  for (const std::vector<uint32_t>& words : outcome.buffers) {
    EXPECT_NE(words, std::vector<uint32_t>(words.size())) << "the reference wrote nothing";
  }
  EXPECT_FALSE(outcome.bands.empty() && outcome.buffers.empty());
  return outcome;
}

void expectSameOutcome(const Outcome& expected, const Outcome& actual) {
  ASSERT_EQ(expected.pixels.size(), actual.pixels.size());
  std::map<size_t, std::vector<size_t>> wrong;  // By band.
  for (size_t i = 0; i < expected.pixels.size(); ++i) {
    const Vec4& pixel = expected.pixels[i];
    if (pixel != actual.pixels[i] &&
        !std::ranges::equal(pixel, actual.pixels[i], isWithinRounding)) {
      wrong[bandOf(i)].push_back(i);
    }
  }
  for (const auto& [band, pixels] : wrong) {
    testing::Message text;
    for (const size_t i : std::span(pixels).first(std::min<size_t>(pixels.size(), 4))) {
      text << "\n  x " << i % kWidth << ", y " << i / kWidth % kBandHeight << ", layer "
           << i / kWidth / kHeight << ": " << testing::PrintToString(actual.pixels[i]) << ", not "
           << testing::PrintToString(expected.pixels[i]);
    }
    ADD_FAILURE() << pixels.size() << " pixels differ in band " << band << ", "
                  << (band < expected.bands.size() ? expected.bands[band].name : "unused") << text;
  }
  ASSERT_EQ(expected.buffers.size(), actual.buffers.size());
  for (size_t i = 0; i < expected.buffers.size(); ++i) {
    const std::vector<uint32_t>& words = expected.buffers[i];
    EXPECT_EQ(words, actual.buffers[i])
        << "buffer " << i << ", from word "
        << std::ranges::mismatch(words, actual.buffers[i]).in1 - words.begin();
  }
}

uint32_t testScale() {
  const char* scale = std::getenv("UNDERPASS_TEST_SCALE");
  return scale ? std::stoul(scale) : 1;
}

void PrintTo(Platform platform, std::ostream* out) {
  constexpr const char* kNames[] = {"OwnTessellation", "OwnGeometry",   "PoorLavapipe",
                                    "SwiftShader",     kPlayedPlatform, "OwnStages"};
  *out << kNames[static_cast<int>(platform)];
}

Stack stackOf(Platform platform) {
  constexpr const char* kHiddenDrawFeatures =
      "transform_feedback,layer_output,fill_modes,dynamic_fill_mode,multi_draw_indirect,"
      "draw_indirect_count,vertex_stores,stage_point_size,robustness2,lax_access";
  constexpr const char* kHidden[] = {
      "geometry",
      "tessellation",
      "geometry,tessellation,layer_output,clip_distance,cull_distance,small_groups",
      "",
      "",
      kHiddenDrawFeatures};
  return {.driver = platform == Platform::SwiftShader ? Driver::SwiftShader : Driver::Lavapipe,
          .hide = kHidden[static_cast<int>(platform)],
          .synchronizationValidation = true,
          .stageFeatures = true,
          .play = platform == Platform::Played ? profileOfPlayedPlatform() : ""};
}

StageTest::StageTest() : profileBefore_(std::exchange(playedProfile(), stack().play)) {}

StageTest::~StageTest() { playedProfile() = profileBefore_; }

Outcome StageTest::compare(const Script& script, const Canvas& canvas) {
  Outcome reference = performNatively(script, canvas);
  expectSameOutcome(reference, perform(stack(), script, canvas));
  return reference;
}

}  // namespace underpass::test
