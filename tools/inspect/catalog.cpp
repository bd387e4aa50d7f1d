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
                    .handedDown = text(json, "handed_down")};
  for (const Json& constant : field(json, "specialization")) {
    stage.specialization[constant.at("id").get<uint32_t>()] = constant.at("bits");
  }
  for (const Json& step : field(json, "plan")) {
    stage.plan.push_back({text(step, "pass"), text(step, "detail"), text(step, "reason")});
  }
  return stage;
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
  return pipeline;
}

auto listingOrder(const PipelineRecord& pipeline) {
  return std::tuple(pipeline.status != "compiling", pipeline.status == "created", pipeline.started,
                    std::string_view(pipeline.id));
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
  json["error"] = orNull(pipeline.error);
  json["result"] = orNull(pipeline.result);
  json["times"]["started"] = orNull(pipeline.started);
  json["times"]["lowering_ms"] = orNull(pipeline.loweringMs);
  json["times"]["driver_ms"] = orNull(pipeline.driverMs);
  json["state"] = pipeline.state;
  json["notes"] = pipeline.notes;
  json["stages"] = Json::array();
  for (const StageRecord& stage : pipeline.stages) json["stages"].push_back(stageJson(stage));
  return json;
}

}  // namespace

Catalog readCatalog(const Dump& dump) {
  Catalog catalog;
  const std::vector<std::string> ids = dump.pipelineIds();
  Progress progress("reading pipelines", ids.size());
  for (const std::string& id : ids) {
    try {
      catalog.pipelines.push_back(readPipeline(id, dump.pipeline(id)));
    } catch (const Json::exception& error) {
      catalog.problems.push_back("pipelines/" + id + ".json is damaged: " + error.what());
    } catch (const std::runtime_error& error) {
      catalog.problems.emplace_back(error.what());
    }
    progress.advance();
  }
  std::ranges::sort(catalog.pipelines, {}, listingOrder);
  try {
    listShaders(dump, catalog);
  } catch (const std::runtime_error& error) {
    catalog.problems.push_back(std::string("the shaders cannot be listed: ") + error.what());
  }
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
