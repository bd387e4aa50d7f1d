// What the layer and its decoders agree on. It is read both as C++ and as GLSL.
#ifdef __cplusplus
#pragma once

#include <cstdint>

namespace underpass::layer::bc {

using uint = uint32_t;
#endif

const uint kBlocksInGroup = 64;

// The specialization constant of s3tc.comp.
const uint kNoAlpha = 0;
const uint kOneBitAlpha = 1;
const uint kExplicitAlpha = 2;
const uint kInterpolatedAlpha = 3;

// The flags in that of rgtc.comp and bc6h.comp.
const uint kIsSigned = 1;
const uint kHasGreen = 2;

// Rows of blocks become rows of texels, and neither has gaps.
struct DecodeJob {
  uint blocks;  // Their offset in the scratch.
  uint texels;  // The same.
  uint width;   // In blocks.
  uint count;
};

#ifdef __cplusplus
}  // namespace underpass::layer::bc
#endif
