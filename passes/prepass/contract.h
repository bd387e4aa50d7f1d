// What the layer, its own kernels and the application's converted shaders agree on. It is read both
// as C++ and as GLSL, so structs align their addresses and have an even number of words.
#ifdef __cplusplus
#pragma once

#include <cstdint>

namespace underpass::passes::prepass {

using uint = uint32_t;
using Address = uint64_t;
#else
#define Address uvec2
#endif

const uint kGroupSize = 64;
const uint kScanGroupSize = 128;    // The most that every driver allows.
const uint kTessellatorBatch = 32;  // The vertices and primitives of one invocation.
const uint kNone = 0xFFFFFFFFU;

const uint kVertexStreams = 4;
const uint kCaptureBuffers = 4;

// The flags of a draw.
const uint kProvokesLast = 1;
const uint kReversesWinding = 2;  // Of the tessellator's triangles.
const uint kDrawsCorners = 4;     // The polygon mode is point.
const uint kIsFan = 8;
const uint kListsCorners = 16;  // The host has assembled the primitives.
const uint kCountsBytes = 32;
const uint kCountsDraws = 64;

const uint kTriangleDomain = 0;
const uint kQuadDomain = 1;
const uint kIsolineDomain = 2;

// How a word of a new vertex comes from the corners of its primitive. A slot's four are two bits
// each.
const uint kFlat = 0;
const uint kSmooth = 1;
const uint kLinear = 2;

// A corner's code is its distance from the start of its primitive, plus the bias, or one of these.
const uint kCornerBias = 2;
const uint kCornerAfter = 13;   // 6, or 5 at the end of a strip with adjacency.
const uint kCornerBefore = 14;  // -2, or 1 at its start.
const uint kCornerCentre = 15;  // The first vertex of a fan.

// The push constants of every kernel. Each row of groups has one of the jobs.
struct Launch {
  Address jobs;
};

// How the primitives and vertices of a draw follow from their numbers. A fused shader gets it as
// four attributes.
struct Assembly {
  Address indices;  // Aligned to a word, and readable even without indices.
  uint firstIndex;
  uint indexCount;
  uint indexMask;  // 0 without indices.
  uint baseVertex;
  uint baseInstance;
  uint drawIndex;
  uint step;         // From one primitive to the next.
  uint evenCorners;  // Four bits for each.
  uint oddCorners;
  uint primitives;    // Of an instance.
  Address constants;  // A copy of the application's push constants.
  uint flags;
  uint chunkBits;  // So many bits of InstanceIndex choose among the parts of a long instance.
};

// Where the attributes of one location are.
const uint kStrideBits = 28;
struct AttributeSource {
  Address address;  // Readable even without elements.
  uint stride;      // Above its bits are the words of a format that is not compiled in.
  uint elements;
};

// A vertex is a record of slots, which are four words each. A primitive is an index for each
// corner.
struct Stream {
  Address records;
  Address indices;
  Address ids;
};

// For one of the application's shaders: some instances of a draw, or some primitives of one.
struct StageJob {
  Assembly assembly;
  Stream source;
  Stream target;
  Address table;    // The vertex shader's Sources, or the evaluation shader's PatchRows.
  Address patches;  // What control shaders write, but for the levels.
  Address levels;   // Two slots for each patch, which the host reads.
  Address counts;   // Of each geometry invocation's primitives, by vertex stream.
  uint count;       // Of invocations, or of patches that have a group each.
  uint viewIndex;
  uint firstInstance;  // Counted from the draw's first.
  uint firstPosition;  // Among the draw's indices.
  uint vertices;       // These three are of each instance.
  uint firstPrimitive;
  uint primitives;
  uint patchVertices;
};

// A patch whose levels the host has rounded. Each is a number out of 65,536, and above its bits are
// its segments. The inner ones are 0 if it is not divided at all.
const uint kLevelBits = 24;
struct PatchRow {
  uint outer[4];
  uint inner[2];
  uint firstVertex;
  uint firstPrimitive;
  uint id;
  uint unused;
};

struct TessellatorJob {
  Address rows;  // With one after the last patch.
  Stream target;
  uint patches;
  uint slots;
  uint flags;
  uint hasIds;
};

// The size of a list of primitives, as an indexed draw's command and as a number.
struct Total {
  uint draw[5];
  uint primitives;
};

// Copies the record of each corner of the first primitives to where the host sees it.
struct SaveJob {
  Stream source;
  Address total;
  Address target;
  uint primitives;  // The most.
  uint corners;
  uint slots;
  uint unused;
};

// Each producer has had room for its most indices, and has left a count. This closes the gaps.
struct CompactJob {
  Address counts;
  Address loose;
  Address indices;
  Address total;
  uint count;
  uint room;
  uint corners;
  uint unused;
};

// Places in a record, in words.
struct Clipping {
  uint position;
  uint clipDistances;
  uint clipCount;
  uint cullDistances;
  uint cullCount;
  uint hiddenEdges;  // Or kNone.
};

// Makes new primitives of each one, by clipping it or by joining it to the last.
struct RemakeJob {
  Stream source;
  Stream target;  // Its indices are loose.
  Address total;  // The source's.
  Address counts;
  Address blends;
  Clipping clipping;
  uint count;  // The most that the source can have.
  uint slots;
  uint corners;
  uint parts;  // The most that one primitive becomes.
  uint flags;
  uint unused;
};

// Places in a record, in words, or kNone.
struct SortKeys {
  uint viewport;
  uint layer;
  uint facing;
};

// The flags of an outline.
const uint kCullsFront = 1;
const uint kCullsBack = 2;
const uint kFrontIsClockwise = 4;
const uint kIsBiased = 8;
const uint kBiasFollowsExponent = 16;
const uint kClipsDepth = 32;  // The kernel does, before the bias moves the depth.

// The constant of the outline's kernel.
const uint kMakesPoints = 1;
const uint kMayCut = 2;

struct ViewportScale {
  float halfWidth;
  float halfHeight;
  float depthScale;  // These two take a normalized depth to the framebuffer's,
  float depthOffset;
  float drawnScale;  // and these take that back, for the viewport that the driver gets.
  float drawnOffset;
};

struct Outlining {
  Address viewports;
  uint viewportCount;
  uint viewport;  // These two are places in a record.
  uint facing;
  uint flags;
  float constantBias;
  float slopeBias;
  float biasClamp;
  float nearest;  // The least normalized depth.
};

// Makes the edges or corners of each triangle.
struct OutlineJob {
  RemakeJob remake;
  Outlining outlining;
};

// A primitive's kind is its viewport, plus this if it is of a triangle's back.
const uint kMostViewports = 16;
const uint kKindBits = 5;

// Picks the primitives of some kinds, or lists all of them for the host.
struct SortJob {
  Stream source;
  Address total;  // The source's.
  Address target;
  Address targetTotal;
  SortKeys keys;
  uint viewportCount;
  uint slots;
  uint corners;
  uint provoking;  // The corner.
  uint wanted;     // A bit for each kind that it picks,
  uint earlier;    // and for each that other jobs put before those.
  uint firstIndex;
};

struct ListedPrimitive {
  uint key;  // Its kind, and above that its layer.
  uint indices[3];
};

// A run of words that transform feedback copies.
struct Capture {
  Address address;  // In the buffer's first vertex.
  uint binding;
  uint stride;
  uint stream;
  uint source;
  uint size;
  uint unused;
};

// Transform feedback goes through a pass's draws in order.
const uint kBeginCapture = 0;
const uint kEndCapture = 1;
const uint kCaptureDraw = 2;

struct Tally {
  Address places[4];  // The counters, which may be 0, or each vertex stream's number of primitives.
  uint kind;
  uint corners;
  uint sizes[kCaptureBuffers];
  uint strides[kCaptureBuffers];  // 0 where nothing is written.
  uint streams[kCaptureBuffers];
  uint captured[kVertexStreams];  // The GPU writes these two.
  uint offsets[kCaptureBuffers];
};

struct TallyJob {
  Address tallies;
  Address offsets;  // Where the earlier ones have left off.
  uint count;
  uint unused;
};

struct CaptureJob {
  Stream source;
  Address tally;
  Address captures;
  uint captureCount;
  uint stream;
  uint slots;
  uint corners;
};

// What a fused shader needs for one command of an indirect draw.
struct FusedCommand {
  Assembly assembly;
  uint draw[4];
};

struct RewriteJob {
  Assembly assembly;  // All that the commands do not say.
  Address commands;   // Or a byte count.
  Address drawCount;  // Readable even if it is not used.
  Address target;
  uint count;
  uint stride;
  uint firstRun;       // The vertices of a strip's first primitive.
  uint vertices;       // Those that the fused shader runs for, for each primitive.
  uint counterOffset;  // These two are for a byte count.
  uint instanceCount;
};

// Makes plain indirect commands, of those whose count is in a buffer or of a byte count.
const uint kGatedStride = 20;
struct GateJob {
  Address commands;
  Address drawCount;  // Or the byte count.
  Address target;
  uint count;
  uint stride;
  uint words;          // Of each command. It is 0 for a byte count.
  uint firstDraw;      // That the first command is, of those that are counted.
  uint counterOffset;  // These three are for a byte count.
  uint instanceCount;
  uint firstInstance;
  uint unused;
};

// Adds to a 64-bit count.
struct Addition {
  Address target;
  Address source;
  uint isWide;  // The source has 64 bits too.
  uint unused;
};

struct AdditionJob {
  Address additions;
  uint count;
  uint unused;
};

// Gives the application the results of queries.
struct QueryCopyJob {
  Address source;  // For each query, its values and its availability, in 64 bits.
  Address additions;
  Address target;
  uint count;
  uint stride;
  uint values;
  uint sourceValues;  // The driver's. Any further ones are 0.
  uint flags;         // VkQueryResultFlags.
  uint unused;
};

#ifdef __cplusplus
static_assert(sizeof(Assembly) == 64 && sizeof(AttributeSource) == 16 &&
              sizeof(FusedCommand) % 16 == 0);

}  // namespace underpass::passes::prepass
#endif
