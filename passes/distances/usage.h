#pragma once

#include <span>

#include "ir/interface.h"
#include "passes/core/state.h"
#include "passes/edit/locations.h"

namespace underpass::passes {

inline constexpr std::string_view kClipDistanceFeature = "clip_distance";
inline constexpr std::string_view kCullDistanceFeature = "cull_distance";
inline constexpr PerKind<std::string_view> kDistanceFeatures{kClipDistanceFeature,
                                                             kCullDistanceFeature};

spv::BuiltIn builtInOf(DistanceKind kind);
// Find and remove the capabilities of the kinds that the target emulates.
bool declaresEmulatedCapability(const ir::Module& module, const Target& target);
bool dropEmulatedCapabilities(ir::Module& module, const Target& target);
// The kind that `item` is, if the target emulates it.
std::optional<DistanceKind> emulatedKind(const ir::InterfaceItem& item, const Target& target);

struct Interpolation {
  bool flat = false;
  bool noPerspective = false;
  bool centroid = false;
  bool sample = false;

  bool operator==(const Interpolation&) const = default;
};

// Where transform feedback puts a value.
struct Capture {
  ir::Word buffer;
  ir::Word stride;
  ir::Word offset;

  bool operator==(const Capture&) const = default;
};

// One built-in array on one side of a stage.
struct DistanceArray {
  // 0 unless it is really accessed: glslang declares both arrays in nearly every shader.
  ir::Word length = 0;
  bool read = false;
  bool written = false;
  bool invariant = false;
  ir::Word mayBeNegative = 0;  // A bit for each element.
  Interpolation interpolation;
  std::optional<ir::Word> stream;
  std::optional<Capture> capture;
};

struct SideUsage {
  PerKind<DistanceArray> arrays;
  Occupancy taken;

  ir::Word distanceCount() const { return arrays[kClip].length + arrays[kCull].length; }
};

// All that the plan needs to know of one stage. Kinds that are not emulated count as unused.
struct StageUsage {
  spv::ExecutionModel stage;
  SideUsage inputs;
  SideUsage outputs;
  std::optional<Primitive> outputPrimitive;
  ir::Word outputVertices = 1;
  bool shadesSamples = false;  // A fragment shader that turns on sample shading.
};

// Takes every written element as possibly negative.
StageUsage analyzeUsage(const ir::EntryPoint& entry, const ir::Interface& interface,
                        const Target& target);

// Clears the bits of outputs that are proved never negative in the last stage before the
// rasterizer. Returns false if simplifying it might prove more.
bool settleSigns(const ir::EntryPoint& entry, const ir::Interface& interface, SideUsage& outputs);

// The same on a copy of that stage, which this simplifies.
void refineSigns(const ir::EntryPoint& scratch, SideUsage& outputs);

}  // namespace underpass::passes
