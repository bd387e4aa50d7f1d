// What the layer, its fixed kernels and the application's converted shaders agree on. It is read
// both as C++ and as GLSL, so structs put their addresses first and have an even number of words.
#ifdef __cplusplus
#pragma once

#include <cstdint>

namespace underpass::passes::prepass {

using uint = uint32_t;
using Address = uint64_t;
#else
#define Address uvec2
#endif

// A wide kernel's invocations are numbered row by row, since one dimension may be too short.
const uint kGroupSize = 64;
const uint kGroupsPerRow = 1024;
// An invocation of the busiest fixed kernels does this many elements, and reads their job once.
const uint kBatch = 8;
const uint kTessellatorBatch = 32;
const uint kScanGroupSize = 256;
// Lavapipe ends a shader's loops after 65,535 turns in all, and one group makes each scan.
const uint kMaxScanned = 1 << 22;
const uint kMaxPatches = kMaxScanned / 2;  // They take two scans.
const uint kMaxVertices = 1 << 24;         // The least maxDrawIndexedIndexValue.
const uint kNone = 0xFFFFFFFFU;

const uint kVertexStreams = 4;
const uint kCaptureBuffers = 4;

// The primitive streams of a draw, in the order in which they are made.
const uint kAssembled = 0;
const uint kTessellated = 1;
const uint kEmitted = 2;
const uint kClipped = 3;
const uint kStreamCount = 4;

// The sizes of a draw's dispatches.
const uint kVertexGrid = 0;
const uint kControlGrid = 1;
const uint kPatchGrid = 2;
const uint kTessellatorGrid = 3;
const uint kEvaluationGrid = 4;
const uint kGeometryGrid = 5;
const uint kClipGrid = 6;
const uint kCaptureGrid = 7;
const uint kAssemblyGrid = 8;
const uint kGridCount = 9;

// Program::flags.
const uint kTessellates = 1;
const uint kEmits = 2;
const uint kHasProvenCount = 4;
const uint kClips = 8;  // Or only gives each primitive vertices of its own.
const uint kClockwise = 16;
const uint kPointMode = 32;

// Job::flags and Launch::flags.
const uint kRestarts = 1;
const uint kProvokesLast = 2;
const uint kInvertsPredicate = 4;
const uint kCountsBytes = 8;
const uint kLowerLeftOrigin = 16;
const uint kDrawsCorners = 32;  // The polygon mode is point.

const uint kTriangleDomain = 0;
const uint kQuadDomain = 1;
const uint kIsolineDomain = 2;

const uint kEqualSpacing = 0;
const uint kEvenSpacing = 1;
const uint kOddSpacing = 2;

// Job::shape: how a primitive's corners follow from its number.
const uint kRun = 0;
const uint kTriangleStrip = 1;
const uint kTriangleFan = 2;
const uint kAdjacencyStrip = 3;

// Attribute::kind.
const uint kUnsigned = 0;
const uint kSigned = 1;
const uint kUnorm = 2;
const uint kSnorm = 3;
const uint kUscaled = 4;
const uint kSscaled = 5;
const uint kFloat = 6;
const uint kSrgb = 7;
const uint kSharedExponent = 8;

// How a word of a new vertex comes from the corners of its primitive. A slot's four are two bits
// each.
const uint kFlat = 0;
const uint kSmooth = 1;
const uint kLinear = 2;

// The push constants of every kernel.
struct Launch {
  Address heap;
  Address data;       // A Job, or what the kernel says.
  Address constants;  // The application's push constants.
  uint state;         // In words from the heap's start, as is every place but a record's.
  uint flags;
  uint patchVertices;
  uint count;
};

// What is fixed with the pipeline. A vertex is a record of slots, which are four words each.
struct Program {
  uint flags;
  uint last;                   // The stream that transform feedback takes.
  uint slots[kStreamCount];    // Of a record.
  uint corners[kStreamCount];  // Of a primitive. A patch has only its first.
  uint headerSlots;            // Before a fetched vertex's attributes.
  uint patchSlots;
  uint patchInvocations;  // 0 if each patch has a group to itself.
  uint domain;
  uint spacing;
  uint invocations;
  uint maxVertices;    // Of one invocation.
  uint maxPrimitives;  // The same, in one vertex stream.
  uint vertexStreams;
  // For clipping. Places are words in the record, or kNone.
  uint position;
  uint clipDistances;
  uint clipCount;
  uint cullDistances;
  uint cullCount;
  uint primitiveId;
  uint hiddenEdges;
};

// One draw command, or a part of a long multi-draw.
struct Job {
  Address commands;   // Indirect commands, or a byte count.
  Address drawCount;  // This and the next may be 0.
  Address predicate;
  Address indices;
  Address attributes;
  Address captures;
  Address blends;
  Address report;
  Program program;
  uint state;
  uint flags;
  uint heapWords;
  uint reservedWords;
  uint commandStride;
  uint firstDraw;
  uint maxDraws;
  uint counterOffset;  // These three are for a byte count, whose stride is the commands'.
  uint instanceCount;
  uint firstInstance;
  uint indexBytes;  // 0 without indices.
  uint indexCount;
  uint shape;
  uint firstRun;  // The vertices of a strip's first primitive,
  uint nextRun;   // and those that each further one adds.
  uint attributeCount;
  uint captureCount;
  uint rasterStream;
};
const uint kJobBytes = 240;

struct Attribute {
  Address address;
  uint places;  // The number of bytes at which an element can start.
  uint stride;
  uint divisor;  // kNone if it is per vertex.
  uint kind;
  uint fields[4];  // Each component's first bit, plus 65,536 times its width.
  uint size;  // The components that the shader reads. Attributes fill a record's slots in turn.
  uint unused;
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

// Transform feedback and queries go through a pass's draws in order.
const uint kBeginCapture = 0;
const uint kEndCapture = 1;
const uint kCountDraw = 2;

struct Tally {
  Address next;
  Address counters[kCaptureBuffers];
  Address captureQueries[kVertexStreams];
  Address generatedQueries[kVertexStreams];
  uint kind;
  uint state;
  uint corners;
  uint captures;
  uint sizes[kCaptureBuffers];
  uint strides[kCaptureBuffers];  // 0 where nothing is written.
  uint streams[kCaptureBuffers];
};

// Gives the application a query's results, or adds them to what the layer has counted.
struct QueryCopy {
  Address source;  // Three 64-bit places for each query: its values, and then its availability.
  Address additions;
  Address target;
  uint stride;
  uint values;
  uint flags;  // VkQueryResultFlags.
  uint unused;
};

struct Grid {
  uint x;
  uint y;
  uint z;
  uint count;
};

struct Stream {
  uint firstSlot;
  uint vertexCount;
  uint indices;
  uint ids;
  uint primitiveCount;
};

// What the GPU works out for a job. It starts as zeros, which dispatch and draw nothing.
struct State {
  uint raster[4];  // The raster shader's attribute: the records' address, and the last one.
  uint draw[5];
  uint draws;
  uint drawCount;
  uint patches;  // In slots.
  uint patchCounts;
  uint emitCounts;
  uint looseIndices;
  uint clipCounts;
  uint generated[kVertexStreams];
  uint captured[kVertexStreams];
  uint captureOffsets[kCaptureBuffers];
  Stream streams[kStreamCount];
  Stream drawn;  // What goes on to be clipped or rasterized.
  uint unused[3];
  Grid grids[kGridCount];
};

// The heap starts with a slot of these counters, and one for the capture offsets. The jobs' states
// follow.
const uint kTakenAtBottom = 0;
const uint kTakenAtTop = 1;
const uint kTakenInAll = 2;
const uint kMissingPages = 3;
const uint kHeapHeaderWords = 8;

// In memory that the host sees.
struct Report {
  uint missingPages;  // Of 1,024 words.
  uint isTooLarge;
};

#ifdef __cplusplus
static_assert(sizeof(Job) == kJobBytes && sizeof(State) % 16 == 0);

}  // namespace underpass::passes::prepass
#endif
