#pragma once

#include <cstddef>
#include <cstdint>

// Input past these is refused. docs/ir.md lists them for users.
namespace underpass::ir {

inline constexpr size_t kMaxModuleBytes = size_t{64} << 20;
// SPIR-V's own universal limits.
inline constexpr uint32_t kMaxIdBound = 0x3FFFFF;
inline constexpr size_t kMaxTypeDepth = 255;
// What is made by expanding one thing into many: decoration groups, whole-array copies, copied
// functions, phis and dominance frontiers. Without a cap a small module could ask for quadratic or
// exponential work.
inline constexpr size_t kMaxExpansion = 1 << 18;

}  // namespace underpass::ir
