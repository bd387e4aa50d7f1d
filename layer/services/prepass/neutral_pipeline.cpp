#include "layer/services/prepass/neutral_pipeline.h"

#include "ir/builder.h"
#include "ir/entry_point.h"
#include "ir/spirv/writer.h"
#include "ir/types.h"
#include "layer/core/kept_objects.h"

namespace underpass::layer {
namespace {

struct NeutralPipeline {
  std::shared_ptr<const PipelineLayout> layout;
  VkPipeline handle = VK_NULL_HANDLE;
  Cleanup destruction;
};
using Neutral = OnceMap<bool, NeutralPipeline>;

std::vector<uint32_t> emptyVertexShader() {
  ir::Module module;
  module.addCapability(spv::CapabilityShader);
  module.add(ir::Section::MemoryModel, spv::OpMemoryModel, nullptr,
             {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
  ir::Builder b = ir::Builder::inNewFunction(module, "main", ir::voidType(module));
  b.returnValue();
  ir::EntryPoint::add(module, spv::ExecutionModelVertex, b.function(), "main");
  return ir::spirv::write(module);
}

template <class T>
T blank() {
  return {kStructureType<T>};
}

NeutralPipeline compile(const Device& device) {
  const DeviceDispatch& driver = device.driver;
  const std::vector<uint32_t> code = emptyVertexShader();
  const VkShaderModuleCreateInfo module{kStructureType<VkShaderModuleCreateInfo>, nullptr, 0,
                                        code.size() * sizeof(uint32_t), code.data()};
  VkPipelineShaderStageCreateInfo stage{.sType = kStructureType<decltype(stage)>,
                                        .stage = VK_SHADER_STAGE_VERTEX_BIT,
                                        .pName = "main"};
  require(driver.CreateShaderModule(device.handle, &module, nullptr, &stage.module));
  const Cleanup ofModule = device.destroyer(driver.DestroyShaderModule, stage.module);
  const VkSubpassDescription subpass{};
  const auto pass =
      makeObject(device, VkRenderPassCreateInfo{.sType = kStructureType<VkRenderPassCreateInfo>,
                                                .subpassCount = 1,
                                                .pSubpasses = &subpass});
  const auto input = blank<VkPipelineVertexInputStateCreateInfo>();
  auto assembly = blank<VkPipelineInputAssemblyStateCreateInfo>();
  assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
  auto rasterization = blank<VkPipelineRasterizationStateCreateInfo>();
  rasterization.rasterizerDiscardEnable = VK_TRUE;
  rasterization.lineWidth = 1;
  auto multisample = blank<VkPipelineMultisampleStateCreateInfo>();
  multisample.rasterizationSamples = VK_SAMPLE_COUNT_1_BIT;
  NeutralPipeline made{makeObject(device, blank<VkPipelineLayoutCreateInfo>())};
  const VkGraphicsPipelineCreateInfo info{.sType = kStructureType<VkGraphicsPipelineCreateInfo>,
                                          .stageCount = 1,
                                          .pStages = &stage,
                                          .pVertexInputState = &input,
                                          .pInputAssemblyState = &assembly,
                                          .pRasterizationState = &rasterization,
                                          .pMultisampleState = &multisample,
                                          .layout = made.layout->handle,
                                          .renderPass = pass->handle};
  require(driver.CreateGraphicsPipelines(device.handle, VK_NULL_HANDLE, 1, &info, nullptr,
                                         &made.handle));
  made.destruction = device.destroyer(driver.DestroyPipeline, made.handle);
  return made;
}

}  // namespace

void keepNeutralPipeline(Device& device) { device.services.get<Neutral>(); }

const Command& bindOfNeutralPipeline(CommandBuffer& buffer) {
  const Device& device = buffer.device;
  const NeutralPipeline& it = device.service<Neutral>().get(true, [&] { return compile(device); });
  return buffer.make<cmd::BindPipeline>(VK_PIPELINE_BIND_POINT_GRAPHICS, it.handle);
}

}  // namespace underpass::layer
