#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace underpass::passes {

// The lowerings that run only when they are asked for.
enum Lowering : uint8_t { kPatchVertices, kVertexIdAddBase, kVertexIdZeroBase, kGsCounters };
// As settings and the command spell them.
inline constexpr std::array<std::string_view, 4> kLoweringNames{
    "patch_vertices", "vertex_id_add_base", "vertex_id_zero_base", "gs_counters"};
using Lowerings = std::array<bool, kLoweringNames.size()>;

// Why they contradict each other; empty if they do not.
inline std::string faultOf(const Lowerings& lowerings) {
  if (!lowerings[kVertexIdAddBase] || !lowerings[kVertexIdZeroBase]) return {};
  return "vertex_id_add_base and vertex_id_zero_base undo each other";
}

}  // namespace underpass::passes
