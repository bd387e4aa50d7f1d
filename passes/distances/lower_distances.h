#pragma once

#include "passes/core/stage.h"
#include "passes/distances/plan.h"

namespace underpass::passes {

inline constexpr std::string_view kDistancesPass = "distances";

// A case where the picture can differ from the native one.
struct Inexact {
  std::string shader;
  std::string reason;
};

// Emulates the target's missing kinds of distance in a whole pipeline. `stages` are in order, and
// gain a fragment shader if the test needs one. `tint` is for showing what is clipped.
std::vector<Inexact> lowerDistances(std::vector<Stage>& stages, const RasterState& raster,
                                    const Target& target, const Colour& tint);

// The rest are its steps: each stage is analyzed alone, the pipeline is planned without any code,
// and each stage is edited alone. So a stage's work can be kept for other pipelines.

// Whether the steps apply to a pipeline that starts with this shader.
bool changesDistances(const Shader& first, const RasterState& raster, const Target& target);
size_t lastBeforeRasterizer(std::span<const Shader> shaders);

StageUsage analyzeDistances(const Stage& stage, bool feedsRasterizer, const RasterState& raster,
                            const Target& target);

struct DistanceEdits {
  struct Side {
    Link link;
    std::string note;  // Empty if the change is not worth one.

    bool operator==(const Side&) const = default;
  };

  std::optional<Side> inputs;
  std::optional<Side> outputs;
  // A fragment shader's.
  std::optional<CoverageMethod> test;
  bool tints = false;
  bool writesSampleMask = false;

  bool operator==(const DistanceEdits&) const = default;
};

struct DistancePlan {
  std::vector<DistanceEdits> edits;  // For each shader, and then for a fragment shader to add.
  std::vector<Inexact> inexact;
};

DistancePlan planDistances(std::span<const Shader> shaders, std::span<const StageUsage> usages,
                           const RasterState& raster, const Target& target);

Stage addedFragmentStage(const Shader& producer, const RasterState& raster, bool keepsIr);
void applyDistances(Stage& stage, const DistanceEdits& edits, const RasterState& raster,
                    const Target& target, const Colour& tint, std::vector<Inexact>& inexact);

}  // namespace underpass::passes
