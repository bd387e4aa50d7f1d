#include "layer/debug/dump/pipeline_file.h"

#include <nlohmann/json.hpp>

#include "passes/debug/empty_shader.h"
#include "passes/draw/draw_parameters.h"
#include "passes/draw/draw_values.h"
#include "passes/planes/add_planes.h"
#include "passes/replace/check_replacements.h"

namespace underpass::layer {
namespace {

using Json = nlohmann::json;

std::string textOf(const Json& json) {
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json describeDevice(const VkPhysicalDeviceProperties& device) {
  const uint32_t version = device.apiVersion;
  return {{"name", device.deviceName},
          {"vendor_id", device.vendorID},
          {"device_id", device.deviceID},
          {"driver_version", device.driverVersion},
          {"api_version", std::to_string(VK_API_VERSION_MAJOR(version)) + "." +
                              std::to_string(VK_API_VERSION_MINOR(version)) + "." +
                              std::to_string(VK_API_VERSION_PATCH(version))}};
}

template <class T>
Json orDynamic(const std::optional<T>& value) {
  return value ? Json(*value) : Json("dynamic");
}

Json describeState(const LoweringRequest& request) {
  constexpr const char* kPrimitives[] = {"points", "lines", "triangles"};
  const passes::PipelineState& state = request.state;
  const passes::RasterState& raster = state.raster;
  if (request.shaders.empty() || request.shaders[0].stage == spv::ExecutionModelGLCompute) {
    return Json::object();
  }
  if (request.isPart) return {{"part", true}};
  Json json{{"rasterizes", raster.mayRasterize}};
  if (state.controlPoints.vertices || state.controlPoints.perDraw) {
    json["control_points"] = orDynamic(state.controlPoints.vertices);
  } else if (raster.mayRasterize && request.shaders[0].stage == spv::ExecutionModelVertex) {
    json["primitive"] = kPrimitives[static_cast<size_t>(raster.primitive)];
  }
  if (!raster.mayRasterize) return json;
  json["samples"] = orDynamic(raster.samples);
  json["sample_shading"] = raster.sampleShading;
  json["fills_polygons"] = orDynamic(raster.fillsPolygons);
  json["alpha_to_coverage"] = orDynamic(raster.alphaToCoverage);
  if (raster.movesSamples) json["sample_locations"] = true;
  if (const auto& planes = state.clipPlanes) {
    json["clip_planes"] = planes->perDraw ? Json("dynamic") : Json(planes->planes);
    json["clip_planes_mask"] = planes->mask;
  }
  return json;
}

std::string whyEmulated(const Device& device, std::string_view feature) {
  const char* reason = " is emulated, since the driver lacks it";
  if (isFaked(*findDescription(feature), [&](auto it) { return device.offer.driver().has(it); })) {
    reason = " is emulated, since a wrapper may only pretend to have it";
  } else if (device.offer.isNative(feature)) {
    reason = device.settings.forced.contains(feature)
                 ? " is emulated, since the setting emulate names it"
                 : " is emulated for show_clipped";
  }
  return std::string(feature) + reason;
}

std::string reasonFor(const std::string& pass, const Device& device, const PipelinePlan& plan) {
  const LoweringRequest& request = plan.request;
  const std::vector<std::string_view>& causes = plan.lowered.causes;
  if (pass == passes::kStreamsPass && request.state.savesVertices)
    return "the setting dump_vertices chooses it";
  // Many features share the pre-pass. Only a draw's state calls for it without a known one.
  const bool namesCauses =
      pass == passes::kStreamsPass && (!causes.empty() || !request.state.fetchesVertices);
  std::string reasons;
  for (const Description& it : catalogue()) {
    if (namesCauses && std::ranges::count(causes, it.name) == 0) continue;
    // A feature that uses nothing on this driver changes no shader.
    if (it.pass != pass || !request.target.emulates(it.name) ||
        device.offer.clausesOf(it, Verb::Uses).empty()) {
      continue;
    }
    reasons += (reasons.empty() ? "" : "; ") + whyEmulated(device, it.name);
  }
  if (!reasons.empty() || pass == passes::kDistancesPass) return reasons;
  if (pass == passes::kStreamsPass) return "clipping must be exact";
  if (pass == passes::kDrawParametersPass) return whyEmulated(device, "multi_draw_indirect");
  if (pass == passes::kDrawValuesPass)
    return "another pass needs values that change with each draw";
  if (pass == passes::kPlaceholderPass) return "it is compiled once its neighbours are known";
  if (pass == passes::kReplacePass) return "replace_dir has a file for it";
  if (pass == passes::kPlanesPass && request.asksForPlanes) return "the application asks for it";
  const bool isLowering = std::ranges::count(passes::kLoweringNames, pass) > 0;
  return isLowering ? "the setting lower names it" : "the setting " + pass + " chooses it";
}

Json describeChanges(const Device& device, const PipelinePlan& plan,
                     const passes::LoweredShader& shader) {
  Json changes = Json::array();
  for (const passes::Change& change : shader.changes) {
    changes.push_back({{"pass", change.pass},
                       {"detail", change.detail},
                       {"reason", reasonFor(change.pass, device, plan)},
                       {"ir", nullptr}});
  }
  return changes;
}

// Writes the code that it names. `source` is null for an added stage, `lowered` for an unchanged
// one.
Json describeStage(const Device& device, const DumpFolder& folder, const PipelinePlan& plan,
                   const passes::Shader& shader, const ShaderSource* source,
                   const passes::LoweredShader* lowered) {
  const std::string_view suffix = suffixOf(shader.stage);
  Json json{{"stage", ir::stageName(shader.stage)},
            {"entry_point", shader.entryPoint},
            {"name", source ? source->module.debugName : ""},
            {"specialization", Json::array()},
            {"plan", Json::array()}};
  for (const char* key : {"hash", "original", "replacement", "handed_down"}) json[key] = nullptr;
  for (const auto& [id, bits] : shader.specialization) {
    json["specialization"].push_back({{"id", id}, {"bits", bits}});
  }
  if (source) {
    json["hash"] = source->module.code->hash;
    json["original"] = folder.writeCode("shaders", source->module.code->words, suffix);
    if (!plan.refusal) json["handed_down"] = json["original"];
  }
  if (shader.isReplacement) {
    json["replacement"] = folder.writeCode("replacements", shader.code, suffix);
  }
  if (!lowered || plan.refusal) return json;
  json["handed_down"] = folder.writeCode("lowered", lowered->code, suffix);
  json["plan"] = describeChanges(device, plan, *lowered);
  return json;
}

// Its kernel has a record of its own, and the vertex stage's place goes to the raster shader.
void noteKernel(const Device& device, const DumpFolder& folder, const PipelinePlan& plan,
                spv::ExecutionModel stage, Json& json) {
  if (stage == spv::ExecutionModelFragment) return;
  if (stage != spv::ExecutionModelVertex) json["handed_down"] = nullptr;
  if (!plan.lowered.prepass) return;
  for (const auto& [kernel, sets] : plan.lowered.prepass->kernels) {
    if (kernel.stage != stage) continue;
    json["kernel"] =
        folder.writeCode("lowered", kernel.code, suffixOf(spv::ExecutionModelGLCompute));
    for (Json& change : describeChanges(device, plan, kernel))
      json["plan"].push_back(std::move(change));
  }
}

Json describeStages(const Device& device, const DumpFolder& folder, const PipelinePlan& plan) {
  const LoweringRequest& request = plan.request;
  Json stages = Json::array();
  for (size_t i = 0; i < request.shaders.size(); ++i) {
    const passes::Shader& shader = request.shaders[i];
    stages.push_back(describeStage(device, folder, plan, shader, &request.sources[i],
                                   plan.lowered.find(shader.stage)));
    if (shader.stage == spv::ExecutionModelFragment && plan.dropsFragmentShader())
      stages.back()["handed_down"] = nullptr;
    if (plan.dropsStages() && !plan.refusal)
      noteKernel(device, folder, plan, shader.stage, stages.back());
  }
  if (const passes::LoweredShader* added = plan.addedStage()) {
    stages.push_back(describeStage(device, folder, plan, {added->stage, "main"}, nullptr, added));
  }
  return stages;
}

// Names and times are left out, since they can differ between runs.
std::string idOf(const Json& record) {
  std::string key = textOf({record["device"], record["recipe"], record["state"], record["error"]});
  for (const Json& stage : record["stages"]) {
    key += textOf(
        {stage["original"], stage["handed_down"], stage["entry_point"], stage["specialization"]});
  }
  return hashOf(key);
}

void writeIr(const DumpFolder& dump, const PipelinePlan& plan, Json& record) {
  for (const passes::LoweredShader& shader : plan.lowered.shaders) {
    for (Json& stage : record["stages"]) {
      if (stage["stage"] != ir::stageName(shader.stage)) continue;
      for (size_t i = 0; i < std::min(stage["plan"].size(), shader.changes.size()); ++i) {
        const std::string name = "ir/" + record["id"].get<std::string>() + "/" +
                                 std::string(suffixOf(shader.stage)) + (i < 9 ? "-0" : "-") +
                                 std::to_string(i + 1) + "-" + shader.changes[i].pass + ".txt";
        dump.write(name, shader.changes[i].ir);
        stage["plan"][i]["ir"] = name;
      }
    }
  }
}

}  // namespace

PipelineFile::PipelineFile(const Device& device, const DumpFolder& folder, DrawFiles& draws,
                           const PipelinePlan& plan, const char* kind, Json recipe)
    : folder_(folder), draws_(draws) {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  Json record{
      {"format", kDumpFormat},
      {"kind", kind},
      {"name", ""},
      {"application", device.instance.applicationName},
      {"device", describeDevice(device.offer.driver().properties)},
      {"status", plan.refusal ? "refused" : "compiling"},
      {"result", nullptr},
      {"error", plan.refusal ? Json(plan.refusal->describe()) : Json()},
      {"times",
       {{"started", now.count()}, {"lowering_ms", plan.duration.count()}, {"driver_ms", nullptr}}},
      {"state", describeState(plan.request)},
      {"notes", plan.notes},
      {"stages", describeStages(device, folder, plan)},
      {"recipe", std::move(recipe)}};
  record["id"] = id_ = idOf(record);
  if (device.settings.dumpIr) writeIr(folder, plan, record);
  text_ = textOf(record);
  folder_.write(file(), text_);
  started_ = std::chrono::steady_clock::now();
  if (!plan.refusal) watchForExit();
}

template <class Edit>
void PipelineFile::rewrite(Edit edit) {
  Json record = Json::parse(text_);
  edit(record);
  text_ = textOf(record);
  // Left as it was, it would accuse the pipeline of a crash.
  if (!folder_.write(file(), text_)) folder_.remove(file());
}

// An exit by the thread that compiles is the driver's own doing, and a late one may end a hang.
void PipelineFile::watchForExit() {
  atExit_.emplace([this, compiling = std::this_thread::get_id()](std::thread::id exiting) {
    constexpr std::chrono::seconds kHang(20);
    if (exiting == compiling || std::chrono::steady_clock::now() - started_ > kHang) return;
    rewrite([](Json& record) { record["exited"] = true; });
  });
}

void PipelineFile::setOrigin(const Observation& origin) {
  const std::string& id = static_cast<const PipelineFile&>(origin).id_;
  if (id == id_) return;
  const bool isCompiling = atExit_.has_value();
  atExit_.reset();
  rewrite([&](Json& record) { record["variant_of"] = id; });
  if (isCompiling) watchForExit();
}

void PipelineFile::setResult(VkResult result) {
  atExit_.reset();
  const Milliseconds taken = std::chrono::steady_clock::now() - started_;
  rewrite([&](Json& record) {
    record["status"] = result == VK_SUCCESS ? "created" : "failed";
    record["result"] = result;
    record.erase("exited");
    record["times"]["driver_ms"] = taken.count();
  });
}

void PipelineFile::setName(const std::string& name) {
  rewrite([&](Json& record) { record["name"] = name; });
}

}  // namespace underpass::layer
