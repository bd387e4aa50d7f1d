#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

// What a dump says of a pipeline's draws: see docs/dump-format.md.
namespace underpass::tools {

struct DrawCounts {
  uint64_t draws = 0, vertices = 0, indirectCommands = 0, rounds = 0;
};

struct SavedDraw {
  struct Output {
    std::string name, type;
    uint32_t components;
  };

  std::string file;  // Relative to the dump.
  std::string primitive;
  uint64_t primitives = 0;  // All that it drew.
  std::vector<Output> outputs;
  std::vector<std::vector<uint32_t>> vertices;

  uint32_t corners() const { return primitive == "points" ? 1 : primitive == "lines" ? 2 : 3; }
};

struct Draws {
  std::map<std::string, DrawCounts> counts;  // By plan.
  std::vector<SavedDraw> saved;
};

// These two throw if the record is damaged. The first adds to what is there, by pipeline.
void addCounts(const nlohmann::json& record, std::map<std::string, Draws>& all);
SavedDraw readSavedDraw(const std::string& file, const nlohmann::json& record);

// "fused: 2 draws with 12 vertices in all"
std::vector<std::string> describeCounts(const Draws& draws);
// A heading, and a line for each vertex.
std::vector<std::string> describeVertices(const SavedDraw& draw);
// As docs/inspect.md describes them.
void addDrawsJson(const Draws& draws, nlohmann::json& pipeline);

}  // namespace underpass::tools
