#include "layer/services/shader_objects/shader_object.h"

#include "layer/core/hook.h"
#include "layer/core/kept_objects.h"

namespace underpass::layer {
namespace {

using Set = ShaderObject::Set;

std::atomic<uint64_t> lastSerial;

// What a draw would run. Empty if the application has not bound enough for one.
Set setOf(CommandBuffer& buffer) {
  const auto& bound = buffer.state().bound.shaders;
  auto has = [&](auto stage) { return bound.contains(stage) && bound.at(stage) != VK_NULL_HANDLE; };
  Set set;
  auto add = [&](VkShaderStageFlagBits stage) {
    if (has(stage)) set.push_back(buffer.device.objects.find<ShaderObject>(bound.at(stage)));
  };
  if (has(VK_SHADER_STAGE_VERTEX_BIT)) {
    add(VK_SHADER_STAGE_VERTEX_BIT);
    if (has(VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT) &&
        has(VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT)) {
      add(VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT);
      add(VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT);
    }
    add(VK_SHADER_STAGE_GEOMETRY_BIT);
  } else if (has(VK_SHADER_STAGE_MESH_BIT_EXT)) {
    add(VK_SHADER_STAGE_TASK_BIT_EXT);
    add(VK_SHADER_STAGE_MESH_BIT_EXT);
  }
  if (!set.empty()) add(VK_SHADER_STAGE_FRAGMENT_BIT);
  return std::ranges::count(set, nullptr, &Set::value_type::get) > 0 ? Set() : set;
}

// Variants are never linked. The unchanged shaders get one too, since those that were linked cannot
// be bound beside others.
std::vector<VkShaderCreateInfoEXT> variantInfos(const Set& set, const PipelinePlan& plan) {
  std::vector<VkShaderCreateInfoEXT> infos;
  for (const auto& object : set) infos.push_back(object->info);
  if (!plan.addedStage()) return infos;
  // All that are bound together must have the same layouts.
  VkShaderCreateInfoEXT added = infos.back();
  added.pNext = nullptr;
  added.flags &=
      ~(VK_SHADER_CREATE_NO_TASK_SHADER_BIT_EXT | VK_SHADER_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT);
  added.stage = VK_SHADER_STAGE_FRAGMENT_BIT;
  added.nextStage = 0;
  added.pName = "main";
  added.pSpecializationInfo = nullptr;
  infos.back().nextStage |= VK_SHADER_STAGE_FRAGMENT_BIT;
  infos.push_back(added);
  return infos;
}

VkShaderEXT compileShader(const Device& device, const ShaderObject& owner,
                          VkShaderCreateInfoEXT info, std::span<const uint32_t> code) {
  info.codeSize = code.size_bytes();
  info.pCode = code.data();
  const std::string key = hashOf({static_cast<const char*>(info.pCode), info.codeSize}) +
                          std::to_string(info.nextStage);
  auto create = [&] {
    VkShaderEXT made = VK_NULL_HANDLE;
    require(device.driver.CreateShadersEXT(device.handle, 1, &info, nullptr, &made));
    return std::pair(made, device.destroyer(device.driver.DestroyShaderEXT, made));
  };
  return owner.compiled.get(key, create).first;
}

PipelineBuild compile(Device& device, const Set& set, const VariantRequest* request) {
  PipelineBuild build{device, stateOf(device, set)};
  PipelinePlan& plan = build.plan = planGraphics(device, build.state, request);
  Variant& variant = build.variant;
  variant.replacesShaders =
      !plan.lowered.shaders.empty() || std::ranges::any_of(set, &ShaderObject::isPlaceholder);
  for (const auto& object : set) {
    if (variant.replacesShaders) plan.refuseIfLost(object->copier.shallow);
  }
  build.edit();
  const std::vector<VkShaderCreateInfoEXT> infos = variantInfos(set, plan);
  const auto& observation = build.observation =
      device.service<Pipelines>().observe(plan, std::span(infos));
  require(plan.report(device.log));
  const VkResult result = shielded([&] {
    for (size_t i = 0; i < infos.size(); ++i) {
      const ShaderObject& owner = *set[std::min(i, set.size() - 1)];
      const passes::LoweredShader* changed =
          i == set.size() ? plan.addedStage() : plan.lowered.find(plan.request.shaders[i].stage);
      const auto code = changed ? changed->code : plan.request.shaders[i].code;
      variant.stages.push_back(infos[i].stage);
      variant.shaders.push_back(
          variant.replacesShaders ? compileShader(device, owner, infos[i], code) : owner.handle);
    }
    return VK_SUCCESS;
  });
  observation->setResult(result);
  require(result);
  // An earlier set may have had one added.
  if (variant.stages.back() != VK_SHADER_STAGE_FRAGMENT_BIT) {
    variant.stages.push_back(VK_SHADER_STAGE_FRAGMENT_BIT);
    variant.shaders.push_back(VK_NULL_HANDLE);
  }
  return build;
}

ShaderObject::KeptProgram keepProgram(Device& device, const Set& set) {
  PipelineBuild build = compile(device, set, nullptr);
  const auto program =
      makeProgram(device, build.state, build.plan, std::move(build.variant), *build.observation);
  const std::vector<std::weak_ptr<ShaderObject>> members(set.begin(), set.end());
  program->rules.push_back({[](const Draw& draw) { return draw.state.movesSamples == true; },
                            [](passes::PipelineState& it) { it.raster.movesSamples = true; }});
  // Only a draw with all of them asks, so they are alive.
  program->compile = [&device, members](const VariantRequest& request) {
    return compile(device, Set(members.begin(), members.end()), &request).variant;
  };
  return {members, program};
}

}  // namespace

ShaderObject::ShaderObject(const Device& device, const VkShaderCreateInfoEXT& given)
    : serial(++lastSerial), copier(device.log), info(given) {
  setModule(inspectShader(
      device, {.codeSize = given.codeSize, .pCode = static_cast<const uint32_t*>(given.pCode)}));
  info.pCode = nullptr;
  info.flags &= ~VK_SHADER_CREATE_LINK_STAGE_BIT_EXT;
  info = copier.copyDeep(info);
  planes = find<VkPipelineClipPlanesCreateInfoUNDERPASS>(info.pNext);
  copier.remove<VkPipelineClipPlanesCreateInfoUNDERPASS>(info.pNext);
  for (VkDescriptorSetLayout layout : std::span(info.pSetLayouts, info.setLayoutCount)) {
    layouts.push_back(device.objects.find<SetLayout>(layout));
  }
}

ShaderStage ShaderObject::stage() const {
  return {{.sType = kStructureType<VkPipelineShaderStageCreateInfo>,
           .stage = info.stage,
           .pName = info.pName,
           .pSpecializationInfo = info.pSpecializationInfo},
          module()};
}

GraphicsState stateOf(const Device& device, const Set& set) {
  // With a dynamic sample count, the test of distances for triangles serves points and lines too.
  constexpr VkDynamicState kStates[] = {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT,
                                        VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE,
                                        VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT,
                                        VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE,
                                        VK_DYNAMIC_STATE_POLYGON_MODE_EXT,
                                        VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT,
                                        VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT,
                                        VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_ENABLE_EXT,
                                        VK_DYNAMIC_STATE_FRAGMENT_SHADING_RATE_KHR};
  const uint32_t count = std::size(kStates) - !device.service<ShaderObjects>().mayCoverLoosely;
  const VkPipelineDynamicStateCreateInfo dynamic{kStructureType<VkPipelineDynamicStateCreateInfo>,
                                                 nullptr, 0, count, kStates};
  GraphicsState state = GraphicsState::fill(
      device, {.sType = kStructureType<VkGraphicsPipelineCreateInfo>, .pDynamicState = &dynamic});
  for (const auto& object : set) {
    state.stages.push_back(object->stage());
    if (object->planes) state.copier->add(state.edit().pNext, *object->planes);
  }
  return state;
}

std::shared_ptr<const Program> programOfBoundShaders(CommandBuffer& buffer) {
  const Set set = setOf(buffer);
  if (set.empty()) return nullptr;
  std::vector<uint64_t> key;
  for (const auto& object : set) key.push_back(object->serial);
  // One lasting shader may be bound with any number of short-lived ones.
  set[0]->programs.forget([](const ShaderObject::KeptProgram& kept) {
    return std::ranges::any_of(kept.members, &std::weak_ptr<ShaderObject>::expired);
  });
  return set[0]->programs.get(key, [&] { return keepProgram(buffer.device, set); }).program;
}

}  // namespace underpass::layer
