#pragma once

#include <cstddef>
#include <cstdint>

// Input past these is refused. docs/hardening.md lists them for users.
namespace underpass::ir {

// Together these keep reading any module under a second and half a GiB.
inline constexpr size_t kMaxModuleBytes = size_t{32} << 20;
inline constexpr size_t kMaxInstructions = 1 << 21;
inline constexpr size_t kMaxModuleWords = kMaxModuleBytes / sizeof(uint32_t);
// SPIR-V's own universal limits.
inline constexpr uint32_t kMaxIdBound = 0x3FFFFF;
// The reader enforces this one, so code may recurse over the parts of a type. Not over pointers.
inline constexpr size_t kMaxTypeDepth = 255;
// What is made by expanding one thing into many: decoration groups, whole-array copies, copied
// functions, phis and dominance frontiers. Without a cap a small module could ask for quadratic or
// exponential work.
inline constexpr size_t kMaxExpansion = 1 << 18;
// Each variable of a block's type gets a copy of these. A longer name is cut where it is looked at.
inline constexpr size_t kMaxNameBytes = 256;
inline constexpr size_t kMaxItemDecorations = 64;

}  // namespace underpass::ir
