#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <spirv/unified1/spirv.hpp>
#include <string_view>
#include <vector>

// What lowerings need to know of the device and the pipeline, as plain data.
namespace underpass::passes {

enum DistanceKind : uint8_t { kClip, kCull };
inline constexpr std::array kDistanceKinds{kClip, kCull};
template <class T>
using PerKind = std::array<T, kDistanceKinds.size()>;

// Of each kind, and of both together.
inline constexpr uint32_t kMaxDistances = 8;

// Vulkan's minimums are the defaults.
struct Target {
  // The features that the driver is kept from, as the settings spell them. A name that no pass
  // knows is ignored. The cache keeps these views, so they must point at constants.
  std::vector<std::string_view> emulated;
  // Render passes are held back, so a pipeline's first stages can run in compute.
  bool holdsPasses = false;
  bool fusesStages = false;         // They can run in the vertex shader too.
  bool writesLayers = false;        // Any vertex shader may write Layer,
  bool writesViewports = false;     // and ViewportIndex too.
  bool hasLayerCapability = false;  // Or only one of SPIR-V 1.5 may write Layer.
  bool demote = false;
  bool interpolateAtSample = false;
  // A driver fault: an input at a sample is divided by the 1/w of the pixel's centre.
  bool dividesSamplesByCentreW = false;
  // Another: up to four cull distances are corrupted if they straddle the fourth of all distances.
  bool needsAlignedCullDistances = false;
  // Mesa compiles what goes into an Invariant output as if it were NoContraction, as a kernel's is.
  // Other drivers need that spelled out in the shaders that they run themselves.
  bool spellsOutInvariance = false;
  bool standardSampleLocations = false;
  // Varying components, by execution model from vertex to fragment.
  std::array<uint32_t, 5> maxInputComponents{0, 64, 64, 64, 64};
  std::array<uint32_t, 5> maxOutputComponents{64, 64, 64, 64, 0};
  uint32_t maxMeshOutputComponents = 128;
  uint32_t maxGeometryTotalComponents = 1024;
  uint32_t maxVertexAttributes = 16;

  bool emulates(std::string_view feature) const;
  // Varying components. A stage that the arrays above do not cover is refused.
  uint32_t inputLimit(spv::ExecutionModel stage) const;
  uint32_t outputLimit(spv::ExecutionModel stage) const;

  bool operator==(const Target&) const = default;
};

struct SpecValue {
  uint32_t id;
  uint64_t bits;

  bool operator==(const SpecValue&) const = default;
};

enum class Primitive { Points, Lines, Triangles };

// State that is set per draw is empty.
struct RasterState {
  bool mayRasterize = true;
  // What the input assembler makes. Later stages may change it.
  Primitive primitive = Primitive::Triangles;
  std::optional<uint32_t> samples = 1;
  bool sampleShading = false;  // The fragment shader can turn it on too.
  std::optional<bool> fillsPolygons = true;
  std::optional<bool> alphaToCoverage = false;
  // Coarse shading or conservative rasterization.
  bool mayCoverLoosely = false;
  bool movesSamples = false;  // To places that the application chose.
  // The GPU chooses it from a set, whose pipelines must agree in stages and sample mask use.
  bool isBoundIndirectly = false;
  bool isMultiview = false;
  bool hasAppliedDistances = false;  // The pre-pass has, and they only travel on to be read.

  bool operator==(const RasterState&) const = default;
};

}  // namespace underpass::passes
