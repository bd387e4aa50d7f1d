#pragma once

#include <optional>
#include <vector>

#include "ir/entry_point.h"

namespace underpass::passes {

// Devices have at most a few streams. Emitting to this one or a higher makes every count unknown.
inline constexpr ir::Word kMaxStreams = 64;

// Each count is a number if all ways through the shader are proven to agree on it.
struct StreamCounts {
  std::optional<ir::Word> vertices;
  std::optional<ir::Word> primitives;  // Complete ones.
};

struct EmitCounts {
  // By number, from 0 up to the highest that the code names.
  std::vector<StreamCounts> streams;
  // It can be known even where the streams' own counts are not.
  std::optional<ir::Word> totalVertices;
};

// What one invocation of a geometry shader tries to emit, which may be more than OutputVertices
// allows. Specialization constants have their default values. The module is only read.
EmitCounts countEmits(const ir::EntryPoint& entry);

// Specialization constants that must keep their default values for a known `totalVertices` to hold.
// All others may change.
std::vector<ir::Instruction*> specConstantsBehindTotal(const ir::EntryPoint& entry);

}  // namespace underpass::passes
