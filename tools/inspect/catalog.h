#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <set>

#include "tools/dump.h"
#include "tools/inspect/draws.h"

// A dump's records with their types checked: see docs/dump-format.md. A null text is empty here.
namespace underpass::tools {

struct StepRecord {
  std::string pass, detail, reason;
};

struct StageRecord {
  std::string stage, entryPoint, name, hash;
  std::string original, replacement, handedDown, kernel;  // Relative to the dump.
  // The code in which the driver runs it: its kernel, a raster shader that it is fused into, or
  // what was handed down.
  std::string runsIn;
  std::map<uint32_t, uint64_t> specialization;
  std::vector<StepRecord> plan;

  // The kernel that a vertex shader became comes before the raster shader that took its place.
  std::vector<std::string> driverFiles() const;
};

struct PipelineRecord {
  std::string id, kind, name, application, device, status, error;
  std::optional<int> result;
  std::optional<double> started, loweringMs, driverMs;
  std::map<std::string, std::string> state;
  std::vector<std::string> notes;
  std::vector<StageRecord> stages;
  bool hasExited = false;  // The process did, while it was compiled.
  std::string role;        // "application", "library", "variant", "kernel" or "own_kernel".
  std::string parent;      // The pipeline that a variant or kernel was made for.
  Draws draws;

  bool isSuspect() const { return status == "compiling" && !hasExited; }
  bool isInTrouble() const { return status != "created" && !hasExited; }
};

struct ShaderRecord {
  std::string hash, suffix;
  std::string file;  // Relative to the dump.
  std::set<std::string> names, pipelines;
};

struct Catalog {
  // Those that went wrong first, and otherwise in the order of their creation.
  std::vector<PipelineRecord> pipelines;
  std::vector<ShaderRecord> shaders;
  std::vector<std::string> problems;  // One for each file that was left out.
};

// The saved vertices can be most of a dump.
enum class Vertices { Skipped, Read };
Catalog readCatalog(const Dump& dump, Vertices vertices = Vertices::Skipped);
// For people: what was made for a pipeline follows it, and the layer's own kernels come last.
Catalog byFamily(Catalog catalog);

// As docs/inspect.md describes it.
nlohmann::json catalogJson(const Catalog& catalog);
// ASCII only.
std::string catalogJsonText(const Catalog& catalog);

}  // namespace underpass::tools
