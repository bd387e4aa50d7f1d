#pragma once

#include "passes/core/pass.h"
#include "passes/distances/plan.h"

namespace underpass::passes {

// Needs: every other pass to have run, and free varyings between the stages.
// Does: carries the emulated kinds of distance in varyings. Unless they are proved never negative,
//   the fragment shader tests them, and one is added if there is none. For `show_clipped` it tints
//   what the test would reject.
// Leaves: no capability of an emulated kind and no use of its built-in, and a list of the cases in
//   which the picture can differ from the native one.
//
// A stage's result depends on that stage and on its DistanceEdits. So the pass has neither kind of
// `run`: `lowerPipeline` takes the steps below, and keeps each stage's work for other pipelines.
Pass distancesPass();
inline constexpr std::string_view kDistancesPass = "distances";

// A case where the picture can differ from the native one.
struct Inexact {
  std::string shader;
  std::string reason;
};

// Each stage is analyzed alone, the pipeline is planned without any code, and each stage is edited
// alone.

// Whether a pipeline that starts with this shader needs the analysis and the plan.
bool changesDistances(const Shader& first, const PipelineState& state, const Target& target);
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
