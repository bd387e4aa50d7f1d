#include "tools/replay/replay.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "ir/entry_point.h"
#include "tools/out_of_memory.h"
#include "tools/replay/check_indices.h"
#include "tools/replay/messages.h"
#include "tools/replay/recipe_reader.h"
#include "tools/replay/records.h"
#include "tools/replay/replay_device.h"

namespace underpass::tools::replay {
namespace {

using nlohmann::json;

constexpr size_t kSpirvHeaderWords = 5;

constexpr std::pair<VkShaderStageFlagBits, spv::ExecutionModel> kStages[] = {
    {VK_SHADER_STAGE_VERTEX_BIT, spv::ExecutionModelVertex},
    {VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, spv::ExecutionModelTessellationControl},
    {VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, spv::ExecutionModelTessellationEvaluation},
    {VK_SHADER_STAGE_GEOMETRY_BIT, spv::ExecutionModelGeometry},
    {VK_SHADER_STAGE_FRAGMENT_BIT, spv::ExecutionModelFragment},
    {VK_SHADER_STAGE_COMPUTE_BIT, spv::ExecutionModelGLCompute},
    {VK_SHADER_STAGE_TASK_BIT_EXT, spv::ExecutionModelTaskEXT},
    {VK_SHADER_STAGE_MESH_BIT_EXT, spv::ExecutionModelMeshEXT}};

std::string stageName(VkShaderStageFlagBits stage, const std::string& place) {
  for (const auto& [bit, model] : kStages) {
    if (bit == stage) return ir::stageName(model);
  }
  damaged(place + ".stage", "is not a stage that can be replayed");
}

const json& recipeOf(const Record& record) {
  if (record.status == "refused") {
    throw Failure("the layer refused it, so it never reached the driver");
  }
  return memberOf(*record.whole, "recipe", "the pipeline");
}

std::vector<std::string> extensionsOf(const json& recipe) {
  const json& names = memberOf(recipe, "extensions", "recipe");
  if (!names.is_array() ||
      !std::all_of(names.begin(), names.end(), [](const json& name) { return name.is_string(); })) {
    damaged("extensions", "is not an array of strings");
  }
  return names.get<std::vector<std::string>>();
}

class Replayer {
 public:
  Replayer(const Dump& dump, const ReplayOptions& options) : dump_(dump), options_(options) {}

  void replay(const Record& record) {
    const Activity activity("replaying " + record.describe());
    tell("replaying " + record.describe());
    const json& recipe = recipeOf(record);
    openDevice(recipe, record.gpu);
    RecipeReader reader(
        [&](VkStructureType type, const void* info) { return device_->createObject(type, info); });
    const json& pipeline = memberOf(recipe, "pipeline", "recipe");
    if (record.kind == "shader_objects") {
      createShaderObjects(record, reader, pipeline);
    } else if (record.kind == "compute") {
      auto& info = reader.read<VkComputePipelineCreateInfo>("VkComputePipelineCreateInfo", pipeline,
                                                            "pipeline");
      checkPipelineIndices(info);
      create(record, info, {&info.stage, 1});
    } else {
      auto& info = reader.read<VkGraphicsPipelineCreateInfo>("VkGraphicsPipelineCreateInfo",
                                                             pipeline, "pipeline");
      const json& pass = pipeline.at("renderPass");
      checkPipelineIndices(info, pass.is_null() ? 0 : pass.at("pSubpasses").size());
      create(record, info,
             {const_cast<VkPipelineShaderStageCreateInfo*>(info.pStages), info.stageCount});
    }
  }

 private:
  // Pipelines of one device follow each other on one device.
  void openDevice(const json& recipe, const GpuIdentity& dumped) {
    const auto apiVersion = static_cast<uint32_t>(
        readUnsigned(memberOf(recipe, "api_version", "recipe"), sizeof(uint32_t), "api_version"));
    const std::vector<std::string> extensions = extensionsOf(recipe);
    const json& device = memberOf(recipe, "device", "recipe");
    std::string key = json::array({apiVersion, extensions, device}).dump() + dumped.describe();
    if (device_ && key == deviceKey_) return device_->destroyObjects();

    device_.reset();
    RecipeReader reader;
    const auto& info = reader.read<VkDeviceCreateInfo>("VkDeviceCreateInfo", device, "device");
    device_ = std::make_unique<ReplayDevice>(Gpu(apiVersion, dumped, options_.gpu), info,
                                             extensions, options_.dropMissing);
    deviceKey_ = std::move(key);
  }

  std::vector<uint32_t> codeOf(const Record& record, const std::string& stage) const {
    const auto found = std::ranges::find(record.stages, stage, &StageRecord::stage);
    if (found == record.stages.end() || found->handedDown.empty()) {
      throw Failure("the dump has no code for its " + stage + " stage");
    }
    std::vector<uint32_t> code = readWords(dump_.resolve(found->handedDown));
    if (code.size() < kSpirvHeaderWords || code[0] != spv::MagicNumber) {
      throw Failure(found->handedDown + " is not SPIR-V");
    }
    return code;
  }

  void createShaderObjects(const Record& record, RecipeReader& reader, const json& shaders) {
    if (!shaders.is_array()) damaged("pipeline", "is not an array of shaders");
    tell("creating them on " + device_->gpu().identity().describe());
    for (const json& shader : shaders) {
      auto& info = reader.read<VkShaderCreateInfoEXT>("VkShaderCreateInfoEXT", shader, "shader");
      checkSpecialization(info.pSpecializationInfo, "shader");
      const std::vector<uint32_t> code = codeOf(record, stageName(info.stage, "shader"));
      info.codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT;
      info.codeSize = code.size() * sizeof(uint32_t);
      info.pCode = code.data();
      device_->createShader(info);
    }
    tell("the driver created them");
  }

  template <class Info>
  void create(const Record& record, Info& info, std::span<VkPipelineShaderStageCreateInfo> stages) {
    // A stage that ran in compute has a record of its own.
    const auto listed = std::ranges::count_if(record.stages, [](const StageRecord& stage) {
      return !stage.handedDown.empty() || stage.stage == "vertex" || stage.stage == "fragment" ||
             stage.stage == "compute";
    });
    if (std::ssize(stages) != listed) {
      damaged("pipeline", "has " + std::to_string(stages.size()) + " stages, and the dump lists " +
                              std::to_string(listed));
    }
    std::vector<std::vector<uint32_t>> code;
    for (const VkPipelineShaderStageCreateInfo& stage : stages) {
      const std::string place = "stage " + std::to_string(code.size());
      checkSpecialization(stage.pSpecializationInfo, place);
      code.push_back(codeOf(record, stageName(stage.stage, place)));
    }
    tell("creating it on " + device_->gpu().identity().describe());
    for (size_t i = 0; i < stages.size(); ++i) stages[i].module = device_->createModule(code[i]);
    info.basePipelineIndex = -1;
    device_->createPipeline(info);
    tell("the driver created it");
  }

  const Dump& dump_;
  const ReplayOptions& options_;
  std::unique_ptr<ReplayDevice> device_;
  std::string deviceKey_;
};

void replayAll(const Dump& dump, Replayer& replayer) {
  const std::vector<std::string> ids = dump.pipelineIds();
  if (ids.empty()) throw Failure("the dump has no pipelines");
  size_t created = 0;
  size_t failed = 0;
  // A crash ends the run, so those that crashed before come last.
  std::vector<std::string> suspects;
  auto attempt = [&](const std::string& id, bool putsOffSuspects) {
    try {
      const Record record = readRecord(dump, id);
      if (record.status == "refused") {
        tell("skipping " + record.describe() + ", which never reached the driver");
      } else if (putsOffSuspects && record.isSuspect) {
        suspects.push_back(id);
      } else {
        replayer.replay(record);
        ++created;
      }
    } catch (const Failure& failure) {
      tell(failure.what());
      ++failed;
    }
  };
  for (const std::string& id : ids) attempt(id, true);
  for (const std::string& id : suspects) attempt(id, false);
  const std::string summary = "created " + std::to_string(created) + " of " +
                              std::to_string(created + failed) + " pipelines";
  if (failed > 0) throw Failure(summary);
  tell(summary);
}

}  // namespace
}  // namespace underpass::tools::replay

namespace underpass::tools {

void runReplay(const ReplayOptions& options) {
  const Activity activity("reading the dump " + options.dump);
  using namespace replay;
  const Dump dump(options.dump);
  if (options.exportFolder) {
    const Record record = chooseRecord(dump, options.pipeline);
    exportRecord(dump, record, *options.exportFolder);
    return tell("wrote " + record.describe() + " to " + *options.exportFolder);
  }
  if (!options.keepLayer) disableOwnLayer();
  Replayer replayer(dump, options);
  options.all ? replayAll(dump, replayer) : replayer.replay(chooseRecord(dump, options.pipeline));
}

}  // namespace underpass::tools
