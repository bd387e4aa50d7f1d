#pragma once

#include <map>
#include <set>
#include <tuple>

#include "passes/core/stage.h"

namespace underpass::passes {

// One component of a location.
struct Slot {
  ir::Word location = 0;
  ir::Word index = 0;  // For dual-source blending.
  bool patch = false;
  ir::Word component = 0;

  bool operator<(const Slot& other) const {
    return std::tie(location, index, patch, component) <
           std::tie(other.location, other.index, other.patch, other.component);
  }
};

struct SlotContent {
  std::string kind;  // "float", "int" or "uint".
  ir::Word width = 0;
  std::string name;
  bool used = false;  // An input that is read, or an output that is written.

  std::string type() const { return width == 32 ? kind : kind + std::to_string(width); }
};

using Slots = std::map<Slot, SlotContent>;

struct Descriptor {
  static constexpr uint64_t kUnsized = UINT64_MAX;

  ir::Word set = 0;
  ir::Word binding = 0;
  std::string_view kind;  // "a sampler" and so on.
  uint64_t count = 1;
  std::string name;
};

inline constexpr std::string_view kSampler = "a sampler";
inline constexpr std::string_view kSampledImage = "a sampled image";
inline constexpr std::string_view kCombinedSampler = "a combined image sampler";

// Execution modes that exclude each other.
struct ModeGroup {
  const char* name;
  std::vector<spv::ExecutionMode> modes;
};

struct ModeGroups {
  ModeGroup input, output, vertices, primitives, origin, domain, spacing, winding, pointMode;
};
const ModeGroups& modeGroups();

// All that ties a shader to its pipeline, as plain data.
struct Signature {
  spv::ExecutionModel stage;
  ir::Word version = 0;
  std::set<ir::Word> capabilities;
  std::map<ir::Word, ir::Word> modes;  // With the first parameter, or 0.
  Slots inputs;
  Slots outputs;
  std::vector<Descriptor> descriptors;  // Only those that are used.
  uint64_t pushBegin = UINT64_MAX;
  uint64_t pushEnd = 0;

  static Signature of(const Shader& shader);
  std::optional<spv::ExecutionMode> mode(const ModeGroup& group) const;
};

}  // namespace underpass::passes
