#include "tests/support/shader_objects.h"

#include <algorithm>
#include <map>
#include <stdexcept>

namespace underpass::test {

namespace {

#define COMMAND(name) UNDERPASS_DEVICE_COMMAND(device, name)

void setState(VkDevice device, VkCommandBuffer commands, VkSampleCountFlagBits samples,
              const Draw& draw) {
  const VkViewport viewport{.width = kSize, .height = kSize, .maxDepth = 1};
  const VkRect2D scissor{.extent = {kSize, kSize}};
  vkCmdSetViewportWithCount(commands, 1, &viewport);
  vkCmdSetScissorWithCount(commands, 1, &scissor);
  setVertexInput(device, commands);
  vkCmdSetPrimitiveTopology(commands,
                            draw.controlPoints ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : draw.topology);
  if (draw.controlPoints) COMMAND(vkCmdSetPatchControlPointsEXT)(commands, draw.controlPoints);
  COMMAND(vkCmdSetTessellationDomainOriginEXT)(commands, VK_TESSELLATION_DOMAIN_ORIGIN_UPPER_LEFT);
  COMMAND(vkCmdSetRasterizationStreamEXT)(commands, 0);
  COMMAND(vkCmdSetPolygonModeEXT)(commands, draw.polygonMode);
  COMMAND(vkCmdSetRasterizationSamplesEXT)(commands, samples);
  const VkSampleMask all = ~0u;
  COMMAND(vkCmdSetSampleMaskEXT)(commands, samples, &all);
  COMMAND(vkCmdSetSampleLocationsEnableEXT)(commands, VK_FALSE);
  vkCmdSetLineWidth(commands, 1);
  vkCmdSetCullMode(commands, VK_CULL_MODE_NONE);
  vkCmdSetFrontFace(commands, VK_FRONT_FACE_COUNTER_CLOCKWISE);
  vkCmdSetDepthTestEnable(commands, VK_TRUE);
  vkCmdSetDepthWriteEnable(commands, draw.depthWrite);
  vkCmdSetDepthCompareOp(commands, draw.depthCompare);
  for (const auto turn :
       {vkCmdSetPrimitiveRestartEnable, vkCmdSetRasterizerDiscardEnable, vkCmdSetDepthBiasEnable,
        vkCmdSetDepthBoundsTestEnable, vkCmdSetStencilTestEnable,
        COMMAND(vkCmdSetDepthClampEnableEXT), COMMAND(vkCmdSetAlphaToCoverageEnableEXT),
        COMMAND(vkCmdSetAlphaToOneEnableEXT), COMMAND(vkCmdSetLogicOpEnableEXT)}) {
    turn(commands, VK_FALSE);
  }
  const VkBool32 blends = VK_TRUE;
  const VkColorBlendEquationEXT adds{VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE, VK_BLEND_OP_ADD,
                                     VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE};
  const VkColorComponentFlags written = draw.shaders.back().stage == Stage::Fragment ? 0xF : 0;
  COMMAND(vkCmdSetColorBlendEnableEXT)(commands, 0, 1, &blends);
  COMMAND(vkCmdSetColorBlendEquationEXT)(commands, 0, 1, &adds);
  COMMAND(vkCmdSetColorWriteMaskEXT)(commands, 0, 1, &written);
}

std::vector<VkShaderEXT> create(Objects& owner, const std::vector<VkShaderCreateInfoEXT>& infos) {
  VkDevice device = owner.device();
  std::vector<VkShaderEXT> shaders(infos.size());
  UNDERPASS_CHECK(
      COMMAND(vkCreateShadersEXT)(device, infos.size(), infos.data(), nullptr, shaders.data()));
  for (VkShaderEXT shader : shaders) owner.own(shader, COMMAND(vkDestroyShaderEXT));
  return shaders;
}

std::vector<VkShaderEXT> createFromBinaries(Objects& owner, Objects& brief,
                                            std::vector<VkShaderCreateInfoEXT> infos) {
  VkDevice device = owner.device();
  const std::vector<VkShaderEXT> first = create(brief, infos);
  std::vector<std::vector<char> > binaries(infos.size());
  for (size_t i = 0; i < infos.size(); ++i) {
    UNDERPASS_CHECK(
        COMMAND(vkGetShaderBinaryDataEXT)(device, first[i], &infos[i].codeSize, nullptr));
    binaries[i].resize(infos[i].codeSize);
    UNDERPASS_CHECK(COMMAND(vkGetShaderBinaryDataEXT)(device, first[i], &infos[i].codeSize,
                                                      binaries[i].data()));
    infos[i].codeType = VK_SHADER_CODE_TYPE_BINARY_EXT;
    infos[i].pCode = binaries[i].data();
    infos[i].pSpecializationInfo = nullptr;
  }
  return create(owner, infos);
}

}  // namespace

std::function<void(VkCommandBuffer)> makeShaderObjects(Device& gpu, Objects& owner,
                                                       const Scene& scene, const Draw& draw) {
  Objects brief(gpu);
  const Target target(brief, scene);
  const PipelineInfo pipeline(gpu, target, draw);
  const bool links = scene.route == Route::LinkedObjects && draw.shaders.size() > 1;
  std::vector<VkShaderCreateInfoEXT> infos;
  for (const Shader& shader : draw.shaders) {
    if (!infos.empty()) infos.back().nextStage = stageBit(shader.stage);
    const bool isMesh = shader.stage == Stage::Mesh;
    infos.push_back(
        {.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
         .pNext = infos.empty() ? draw.chain : nullptr,
         .flags = (links ? VkFlags{VK_SHADER_CREATE_LINK_STAGE_BIT_EXT} : 0) |
                  (isMesh ? VkFlags{VK_SHADER_CREATE_NO_TASK_SHADER_BIT_EXT} : 0),
         .stage = stageBit(shader.stage),
         .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
         .codeSize = shader.code.size() * sizeof(uint32_t),
         .pCode = shader.code.data(),
         .pName = shader.entryPoint.c_str(),
         .setLayoutCount = 1,
         .pSetLayouts = &target.setLayout,
         .pSpecializationInfo = pipeline.info.pStages[infos.size()].pSpecializationInfo});
  }
  const std::vector<VkShaderEXT> shaders = scene.route == Route::ObjectBinaries
                                               ? createFromBinaries(owner, brief, infos)
                                               : create(owner, infos);
  std::map<Stage, VkShaderEXT> byStage;
  for (size_t i = 0; i < shaders.size(); ++i) byStage[draw.shaders[i].stage] = shaders[i];

  return [device = gpu.handle(), samples = scene.samples, draw,
          byStage](VkCommandBuffer commands) mutable {
    for (const Stage stage : {Stage::Vertex, Stage::Fragment, Stage::TessControl, Stage::TessEval,
                              Stage::Geometry, Stage::Mesh}) {
      const VkShaderStageFlagBits bit = stageBit(stage);
      COMMAND(vkCmdBindShadersEXT)(commands, 1, &bit, &byStage[stage]);
    }
    setState(device, commands, samples, draw);
  };
}

}  // namespace underpass::test
