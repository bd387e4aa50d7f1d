#include "tools/inspect/catalog.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tools/inspect/progress.h"

namespace underpass::tools {
namespace {

using Json = nlohmann::json;

// Null if it is missing, which a loop takes for an empty list.
const Json& field(const Json& object, const char* key) {
  static const Json kNull;
  return object.contains(key) ? object[key] : kNull;
}

template <class T>
std::optional<T> optional(const Json& object, const char* key) {
  const Json& value = field(object, key);
  return value.is_null() ? std::nullopt : std::optional(value.get<T>());
}

std::string text(const Json& object, const char* key) {
  return optional<std::string>(object, key).value_or("");
}

template <class T>
Json orNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json orNull(const std::string& value) { return value.empty() ? Json() : Json(value); }

StageRecord readStage(const Json& json) {
  StageRecord stage{.stage = json.at("stage"),
                    .entryPoint = text(json, "entry_point"),
                    .name = text(json, "name"),
                    .hash = text(json, "hash"),
                    .original = text(json, "original"),
                    .replacement = text(json, "replacement"),
                    .handedDown = text(json, "handed_down"),
                    .kernel = text(json, "kernel")};
  for (const Json& constant : field(json, "specialization")) {
    stage.specialization[constant.at("id").get<uint32_t>()] = constant.at("bits");
  }
  for (const Json& step : field(json, "plan")) {
    stage.plan.push_back({text(step, "pass"), text(step, "detail"), text(step, "reason")});
  }
  return stage;
}

std::string roleOf(const PipelineRecord& pipeline) {
  const std::string note = pipeline.notes.empty() ? "" : pipeline.notes[0];
  if (note.starts_with("kernel for ")) return "kernel";
  if (note.starts_with("the layer's own kernel")) return "own_kernel";
  if (!pipeline.parent.empty()) return "variant";
  return pipeline.state.contains("part") ? "library" : "application";
}

PipelineRecord readPipeline(const std::string& id, const Json& json) {
  const Json& times = field(json, "times");
  PipelineRecord pipeline{.id = id,
                          .kind = text(json, "kind"),
                          .name = text(json, "name"),
                          .application = text(json, "application"),
                          .device = text(field(json, "device"), "name"),
                          .status = json.at("status"),
                          .error = text(json, "error"),
                          .result = optional<int>(json, "result"),
                          .started = optional<double>(times, "started"),
                          .loweringMs = optional<double>(times, "lowering_ms"),
                          .driverMs = optional<double>(times, "driver_ms")};
  for (const auto& [key, value] : field(json, "state").items()) {
    pipeline.state[key] = value.is_string() ? value.get<std::string>() : value.dump();
  }
  for (const Json& note : field(json, "notes")) pipeline.notes.push_back(note);
  for (const Json& stage : json.at("stages")) pipeline.stages.push_back(readStage(stage));
  for (StageRecord& stage : pipeline.stages) {
    stage.runsIn = !stage.kernel.empty() ? stage.kernel : stage.handedDown;
    if (stage.runsIn.empty() && stage.stage != "fragment" && !pipeline.state.contains("part"))
      stage.runsIn = pipeline.stages[0].handedDown;
  }
  pipeline.hasExited = pipeline.status == "compiling" && !wasLeftCompiling(json);
  pipeline.parent = text(json, "variant_of");
  pipeline.role = roleOf(pipeline);
  return pipeline;
}

auto listingOrder(const PipelineRecord& pipeline) {
  return std::tuple(!pipeline.isSuspect(), !pipeline.isInTrouble(), pipeline.started,
                    std::string_view(pipeline.id));
}

// A kernel is compiled before its pipeline, and several may share it. It goes to the first.
void findParentsOfKernels(std::vector<PipelineRecord>& pipelines) {
  std::map<std::string, std::string> users;
  for (const PipelineRecord& pipeline : pipelines) {
    for (const StageRecord& stage : pipeline.stages) {
      if (!stage.kernel.empty())
        users.try_emplace(stage.kernel, pipeline.parent.empty() ? pipeline.id : pipeline.parent);
    }
  }
  for (PipelineRecord& pipeline : pipelines) {
    if (pipeline.role != "kernel" || pipeline.stages.empty()) continue;
    if (const auto user = users.find(pipeline.stages[0].handedDown); user != users.end())
      pipeline.parent = user->second;
  }
}

// A file that is damaged becomes a problem.
void readRecords(const Dump& dump, const std::string& folder, Catalog& catalog,
                 const std::function<void(const std::string& file, const Json& json)>& use) {
  const std::vector<std::string> files = dump.recordsIn(folder);
  Progress progress("reading " + folder, files.size());
  for (const std::string& file : files) {
    try {
      use(file, dump.record(file));
    } catch (const Json::exception& error) {
      catalog.problems.push_back(file + " is damaged: " + error.what());
    } catch (const std::runtime_error& error) {
      catalog.problems.emplace_back(error.what());
    }
    progress.advance();
  }
}

void listShaders(const Dump& dump, Catalog& catalog) {
  std::map<std::string, ShaderRecord> shaders;
  for (const DumpedShader& shader : dump.shaders()) {
    const std::string file = "shaders/" + shader.file.filename().string();
    shaders[file] = {shader.hash, shader.suffix, file};
  }
  for (const PipelineRecord& pipeline : catalog.pipelines) {
    for (const StageRecord& stage : pipeline.stages) {
      const auto shader = shaders.find(stage.original);
      if (shader == shaders.end()) continue;
      shader->second.pipelines.insert(pipeline.id);
      if (!stage.name.empty()) shader->second.names.insert(stage.name);
    }
  }
  for (auto& [file, shader] : shaders) catalog.shaders.push_back(std::move(shader));
}

Json stageJson(const StageRecord& stage) {
  Json json = Json::object();
  json["stage"] = stage.stage;
  json["entry_point"] = stage.entryPoint;
  json["name"] = stage.name;
  json["hash"] = orNull(stage.hash);
  json["original"] = orNull(stage.original);
  json["replacement"] = orNull(stage.replacement);
  json["handed_down"] = orNull(stage.handedDown);
  json["kernel"] = orNull(stage.kernel);
  json["runs_in"] = orNull(stage.runsIn);
  json["specialization"] = json["plan"] = Json::array();
  for (const auto& [id, bits] : stage.specialization) {
    // As text, since 64 bits do not survive JavaScript's numbers.
    json["specialization"].push_back({{"id", id}, {"bits", std::to_string(bits)}});
  }
  for (const StepRecord& step : stage.plan) {
    json["plan"].push_back({{"pass", step.pass}, {"detail", step.detail}, {"reason", step.reason}});
  }
  return json;
}

Json pipelineJson(const PipelineRecord& pipeline) {
  Json json = Json::object();
  json["id"] = pipeline.id;
  json["kind"] = pipeline.kind;
  json["name"] = pipeline.name;
  json["application"] = pipeline.application;
  json["device"] = pipeline.device;
  json["status"] = pipeline.status;
  json["exited"] = pipeline.hasExited;
  json["role"] = pipeline.role;
  json["parent"] = orNull(pipeline.parent);
  json["error"] = orNull(pipeline.error);
  json["result"] = orNull(pipeline.result);
  json["times"]["started"] = orNull(pipeline.started);
  json["times"]["lowering_ms"] = orNull(pipeline.loweringMs);
  json["times"]["driver_ms"] = orNull(pipeline.driverMs);
  json["state"] = pipeline.state;
  json["notes"] = pipeline.notes;
  json["stages"] = Json::array();
  for (const StageRecord& stage : pipeline.stages) json["stages"].push_back(stageJson(stage));
  addDrawsJson(pipeline.draws, json);
  return json;
}

}  // namespace

std::vector<std::string> StageRecord::driverFiles() const {
  if (runsIn.empty()) return {};
  if (handedDown.empty() || handedDown == runsIn) return {runsIn};
  return {runsIn, handedDown};
}

Catalog readCatalog(const Dump& dump, Vertices vertices) {
  Catalog catalog;
  auto stemOf = [](const std::string& file) { return std::filesystem::path(file).stem(); };
  std::map<std::string, Draws> draws;
  readRecords(dump, "draws", catalog,
              [&](const std::string&, const Json& json) { addCounts(json, draws); });
  if (vertices == Vertices::Read) {
    readRecords(dump, "vertices", catalog, [&](const std::string& file, const Json& json) {
      draws[stemOf(file).stem()].saved.push_back(readSavedDraw(file, json));
    });
  }
  readRecords(dump, "pipelines", catalog, [&](const std::string& file, const Json& json) {
    PipelineRecord& pipeline = catalog.pipelines.emplace_back(readPipeline(stemOf(file), json));
    pipeline.draws = std::move(draws[pipeline.id]);
  });
  std::ranges::sort(catalog.pipelines, {}, listingOrder);
  findParentsOfKernels(catalog.pipelines);
  try {
    listShaders(dump, catalog);
  } catch (const std::runtime_error& error) {
    catalog.problems.push_back(std::string("the shaders cannot be listed: ") + error.what());
  }
  return catalog;
}

Catalog byFamily(Catalog catalog) {
  std::vector<PipelineRecord>& pipelines = catalog.pipelines;
  // A family is where its first member was, so trouble stays at the top.
  auto familyOf = [](const PipelineRecord& it) { return it.parent.empty() ? it.id : it.parent; };
  std::map<std::string, size_t> places;
  for (const PipelineRecord& it : pipelines) places.try_emplace(familyOf(it), places.size());
  std::ranges::sort(pipelines, {}, [&](const PipelineRecord& it) {
    return std::tuple(it.role == "own_kernel" && !it.isInTrouble(), places.at(familyOf(it)),
                      !it.parent.empty(), listingOrder(it));
  });
  return catalog;
}

Json catalogJson(const Catalog& catalog) {
  Json json = Json::object();
  json["pipelines"] = json["shaders"] = Json::array();
  json["problems"] = catalog.problems;
  for (const PipelineRecord& pipeline : catalog.pipelines) {
    json["pipelines"].push_back(pipelineJson(pipeline));
  }
  for (const ShaderRecord& shader : catalog.shaders) {
    json["shaders"].push_back({{"hash", shader.hash},
                               {"suffix", shader.suffix},
                               {"file", shader.file},
                               {"names", shader.names},
                               {"pipelines", shader.pipelines}});
  }
  return json;
}

std::string catalogJsonText(const Catalog& catalog) {
  return catalogJson(catalog).dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

}  // namespace underpass::tools
