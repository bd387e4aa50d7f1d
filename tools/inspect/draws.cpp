#include "tools/inspect/draws.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>

#include "tools/files.h"

namespace underpass::tools {
namespace {

using Json = nlohmann::json;

struct ShownVertex {
  std::vector<std::vector<std::string>> values;  // By output. JSON has no NaN, so they are text.
  std::vector<std::string> marks;
};

ShownVertex show(const SavedDraw& draw, const std::vector<uint32_t>& words) {
  ShownVertex vertex;
  auto markIf = [&](bool applies, const char* mark) {
    if (applies && std::ranges::count(vertex.marks, mark) == 0) vertex.marks.emplace_back(mark);
  };
  auto word = words.begin();
  for (const auto& [name, type, components] : draw.outputs) {
    std::vector<std::string>& texts = vertex.values.emplace_back();
    for (uint32_t i = 0; i < components; ++i, ++word) {
      if (type != "float") {
        texts.push_back(type == "int" ? fmt::to_string(static_cast<int32_t>(*word))
                                      : fmt::to_string(*word));
        continue;
      }
      const auto number = std::bit_cast<float>(*word);
      texts.push_back(std::isnan(number) ? "nan" : fmt::to_string(number));
      markIf(std::isnan(number), "NaN");
      markIf(std::isinf(number), "infinity");
      markIf(name == "Position" && i == 3 && number <= 0, "w <= 0");
    }
  }
  return vertex;
}

std::string counted(uint64_t count, std::string_view one, std::string_view several) {
  return fmt::format("{} {}", count, count == 1 ? one : several);
}

}  // namespace

void addCounts(const Json& record, std::map<std::string, Draws>& all) {
  for (const auto& [id, plans] : record.at("pipelines").items()) {
    for (const auto& [plan, json] : plans.items()) {
      DrawCounts& counts = all[id].counts[plan];
      counts.draws += json.at("draws").get<uint64_t>();
      counts.vertices += json.at("vertices").get<uint64_t>();
      counts.indirectCommands += json.at("indirect_commands").get<uint64_t>();
      counts.rounds += json.at("rounds").get<uint64_t>();
    }
  }
}

SavedDraw readSavedDraw(const std::string& file, const Json& record) {
  SavedDraw draw{.file = file,
                 .primitive = record.at("primitive"),
                 .primitives = record.at("primitives"),
                 .vertices = record.at("vertices")};
  uint64_t words = 0;
  bool isWhole = true;
  for (const Json& output : record.at("outputs")) {
    words += draw.outputs
                 .emplace_back(SavedDraw::Output{output.at("name"), output.at("type"),
                                                 output.at("components")})
                 .components;
    isWhole &= draw.outputs.back().components > 0;
  }
  if (!isWhole ||
      std::ranges::any_of(draw.vertices, [&](const auto& it) { return it.size() != words; })) {
    throw Failure(file + " is damaged: its vertices do not fit its outputs");
  }
  return draw;
}

std::vector<std::string> describeCounts(const Draws& draws) {
  std::vector<std::string> lines;
  for (const auto& [plan, it] : draws.counts) {
    std::vector<std::string> parts;
    if (it.draws > 0)
      parts.push_back(counted(it.draws, "draw", "draws") + " with " +
                      counted(it.vertices, "vertex", "vertices") + (it.draws > 1 ? " in all" : ""));
    if (it.indirectCommands > 0)
      parts.push_back(counted(it.indirectCommands, "indirect command", "indirect commands"));
    if (it.rounds > 0) parts.push_back(counted(it.rounds, "more round", "more rounds"));
    lines.push_back(fmt::format("{}: {}", plan, fmt::join(parts, ", ")));
  }
  return lines;
}

std::vector<std::string> describeVertices(const SavedDraw& draw) {
  std::vector<std::string> lines{fmt::format("{}: {} of {} {}", draw.file,
                                             draw.vertices.size() / draw.corners(), draw.primitives,
                                             draw.primitive)};
  for (size_t i = 0; i < draw.vertices.size(); ++i) {
    const ShownVertex vertex = show(draw, draw.vertices[i]);
    std::string& line =
        lines.emplace_back(fmt::format("{:>6}.{}", i / draw.corners(), i % draw.corners()));
    for (const auto& values : vertex.values) line += fmt::format("  ({})", fmt::join(values, ", "));
    if (!vertex.marks.empty()) line += fmt::format("  ! {}", fmt::join(vertex.marks, ", "));
  }
  std::string names = "  vertex";
  for (const SavedDraw::Output& output : draw.outputs) names += "  " + output.name;
  lines.insert(lines.begin() + 1, names);
  return lines;
}

void addDrawsJson(const Draws& draws, Json& pipeline) {
  pipeline["draws"] = Json::object();
  for (const auto& [plan, it] : draws.counts) {
    pipeline["draws"][plan] = {{"draws", it.draws},
                               {"vertices", it.vertices},
                               {"indirect_commands", it.indirectCommands},
                               {"rounds", it.rounds}};
  }
  pipeline["saved_draws"] = Json::array();
  for (const SavedDraw& draw : draws.saved) {
    Json json{{"file", draw.file}, {"primitive", draw.primitive}, {"primitives", draw.primitives}};
    json["outputs"] = json["vertices"] = Json::array();
    for (const SavedDraw::Output& output : draw.outputs) json["outputs"].push_back(output.name);
    for (const std::vector<uint32_t>& words : draw.vertices) {
      const ShownVertex vertex = show(draw, words);
      json["vertices"].push_back({{"values", vertex.values}, {"marks", vertex.marks}});
    }
    pipeline["saved_draws"].push_back(std::move(json));
  }
}

}  // namespace underpass::tools
