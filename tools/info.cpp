#include "tools/info.h"

#include <nlohmann/json.hpp>

#include "ir/geometry.h"
#include "ir/grammar.h"
#include "ir/interface.h"
#include "ir/print.h"
#include "ir/spirv/reader.h"
#include "passes/geometry/count_emits.h"
#include "tools/files.h"
#include "tools/out_of_memory.h"
#include "tools/specialization.h"

namespace underpass::tools {
namespace {

using Json = nlohmann::ordered_json;

Json numberOrNull(std::optional<ir::Word> number) { return number ? Json(*number) : Json(); }

Json describeGeometry(const ir::EntryPoint& entry) {
  const ir::Geometry geometry = ir::geometryOf(entry);
  const passes::EmitCounts counts = passes::countEmits(entry);
  Json streams = Json::array();
  for (const passes::StreamCounts& stream : counts.streams) {
    streams.push_back({{"stream", streams.size()},
                       {"vertices", numberOrNull(stream.vertices)},
                       {"primitives", numberOrNull(stream.primitives)}});
  }
  return {{"input_primitive", geometry.inputName}, {"output_primitive", geometry.outputName},
          {"vertices_in", geometry.verticesIn},    {"vertices_out", geometry.maxVerticesOut},
          {"invocations", geometry.invocations},   {"streams", std::move(streams)}};
}

Json describeItem(const ir::InterfaceItem& item) {
  Json result{{"name", item.name}};
  if (item.builtIn) {
    result["built_in"] = ir::spirv::enumerantName("BuiltIn", *item.builtIn);
  } else {
    result["location"] = numberOrNull(item.location);
    result["component"] = item.component;
  }
  result["type"] = ir::printType(item.type);
  result["per_vertex"] = item.perVertex;
  result["read"] = item.read;
  result["written"] = item.written;
  return result;
}

Json describeEntryPoint(const ir::EntryPoint& entry) {
  Json result{{"name", entry.name()}, {"stage", ir::stageName(entry.stage())}};
  if (entry.stage() == spv::ExecutionModelGeometry) result["geometry"] = describeGeometry(entry);
  result["inputs"] = Json::array();
  result["outputs"] = Json::array();
  const ir::Interface interface(entry);
  for (const ir::InterfaceItem& item : interface.items()) {
    result[item.isOutput ? "outputs" : "inputs"].push_back(describeItem(item));
  }
  return result;
}

// Names come from the shader. As printable ASCII they cannot steer a terminal.
std::string dump(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

std::string text(const Json& value) {
  if (value.is_null()) return "unknown";
  const std::string dumped = dump(value);
  return value.is_string() ? dumped.substr(1, dumped.size() - 2) : dumped;
}

std::string geometryText(const Json& geometry) {
  std::string out = "  input primitive: " + text(geometry["input_primitive"]) +
                    "\n  vertices in: " + text(geometry["vertices_in"]) +
                    "\n  output primitive: " + text(geometry["output_primitive"]) +
                    "\n  vertices out: at most " + text(geometry["vertices_out"]) +
                    "\n  invocations: " + text(geometry["invocations"]) + "\n";
  for (const Json& stream : geometry["streams"]) {
    out += "  stream " + text(stream["stream"]) + ": vertices " + text(stream["vertices"]) +
           ", primitives " + text(stream["primitives"]) + "\n";
  }
  return out;
}

std::string itemText(const Json& item) {
  std::string out = item.contains("built_in") ? "built-in " + text(item["built_in"])
                                              : "location " + text(item["location"]);
  if (item.value("component", 0U) != 0) out += " component " + text(item["component"]);
  out += ": " + text(item["type"]);
  if (const std::string name = text(item["name"]); !name.empty()) out += " " + name;
  if (item["per_vertex"]) out += ", per vertex";
  if (item["read"]) out += ", read";
  if (item["written"]) out += ", written";
  if (!item["read"] && !item["written"]) out += ", unused";
  return out;
}

std::string entryPointText(const Json& entry) {
  std::string out = text(entry["stage"]) + " entry point " + dump(entry["name"]) + "\n";
  if (entry.contains("geometry")) out += geometryText(entry["geometry"]);
  for (const char* side : {"inputs", "outputs"}) {
    out += std::string("  ") + side + (entry[side].empty() ? ": none\n" : ":\n");
    for (const Json& item : entry[side]) out += "    " + itemText(item) + "\n";
  }
  return out;
}

std::string report(const InfoOptions& options) {
  const std::unique_ptr<ir::Module> module = ir::spirv::readOrFail(readWords(options.input));
  applySpecialization(*module, options.specialization);
  Json entries = Json::array();
  for (const ir::EntryPoint& entry : ir::entryPoints(*module)) {
    entries.push_back(describeEntryPoint(entry));
  }
  if (options.json) return dump({{"entry_points", std::move(entries)}}, 2) + "\n";
  std::string out = entries.empty() ? "no entry points\n" : "";
  for (const Json& entry : entries) out += entryPointText(entry);
  return out;
}

}  // namespace

void runInfo(const InfoOptions& options) {
  const Activity activity("working on " + options.input);
  auto result = ir::attempt([&] { return report(options); });
  if (!result) throw Failure(options.input + ": " + result.error().describe());
  writeFile("-", *result);
}

}  // namespace underpass::tools
