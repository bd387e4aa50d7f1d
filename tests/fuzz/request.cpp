#include "tests/fuzz/request.h"

#include "common/settings/planes_text.h"
#include "tests/fuzz/dice.h"

namespace underpass::test {
namespace {

using namespace passes;

Target randomTarget(Dice dice) {
  Target target;
  if (!dice.oneIn(5)) target.emulated.emplace_back("clip_distance");
  if (!dice.oneIn(3)) target.emulated.emplace_back("cull_distance");
  if (dice.oneIn(2)) target.emulated.emplace_back("draw_parameters");
  target.demote = dice.oneIn(2);
  target.interpolateAtSample = !dice.oneIn(8);
  target.dividesSamplesByCentreW = dice.oneIn(2);
  target.needsAlignedCullDistances = dice.oneIn(2);
  target.standardSampleLocations = dice.oneIn(2);
  if (dice.oneIn(16)) target.maxOutputComponents.fill(16);
  if (dice.oneIn(16)) target.maxVertexAttributes = 2;
  if (dice.oneIn(8)) target.maxGeometryTotalComponents = 128;
  return target;
}

RasterState randomRaster(Dice dice) {
  RasterState raster;
  raster.mayRasterize = !dice.oneIn(16);
  raster.primitive = dice.among({Primitive::Points, Primitive::Lines, Primitive::Triangles});
  raster.samples = dice.among<std::optional<uint32_t>>({1, 1, 2, 4, 32, std::nullopt});
  raster.sampleShading = dice.oneIn(4);
  raster.fillsPolygons = dice.among<std::optional<bool>>({true, false, std::nullopt});
  raster.alphaToCoverage = dice.among<std::optional<bool>>({true, false, std::nullopt});
  raster.mayCoverLoosely = dice.oneIn(8);
  raster.movesSamples = dice.oneIn(8);
  raster.isBoundIndirectly = dice.oneIn(8);
  return raster;
}

ClipPlanes randomPlanes(Dice dice) {
  ClipPlanes request;
  request.planes.assign(dice.among({1, 1, 2, 3, 8}), {1, -2, 0.5F, 0.25F});
  request.mask = dice.word() & maskOfFirst(request.planes.size());
  request.perDraw = dice.oneIn(2);
  request.append = !dice.oneIn(4);
  if (dice.oneIn(4)) request.clipVertex = parseClipVertex(dice.among({"0", "1", "colour"}));
  return request;
}

Lowerings randomLowerings(Dice dice) {
  Lowerings lowerings{};
  for (bool& lowering : lowerings) lowering = dice.oneIn(2);
  if (!faultOf(lowerings).empty()) lowerings[kVertexIdZeroBase] = false;
  return lowerings;
}

PerTreatment<bool> randomTreatments(Dice dice) {
  PerTreatment<bool> treatments{};
  if (dice.oneIn(2)) return treatments;
  for (bool& treatment : treatments) treatment = dice.oneIn(3);
  // It leaves nothing for the others to do.
  treatments[kSkip] = dice.oneIn(12);
  return treatments;
}

void askForPrepass(Request& request, Dice dice) {
  Target& target = request.target;
  target.holdsPasses = dice.oneIn(2);
  if (!target.holdsPasses) return;
  if (!dice.oneIn(4)) target.emulated.emplace_back("geometry_shader");
  if (!dice.oneIn(4)) target.emulated.emplace_back("tessellation_shader");
  target.writesLayers = dice.oneIn(2);
  request.state.fetchesVertices = dice.oneIn(4);
  target.fusesStages = dice.oneIn(2);
  target.writesViewports = target.writesLayers;
  if (dice.oneIn(2)) return;
  for (const char* name : {"transform_feedback", "geometry_streams", "vertex_stores",
                           "stage_point_size", "multi_viewport", "multi_draw_indirect"}) {
    if (dice.oneIn(2)) target.emulated.emplace_back(name);
  }
  if (!target.writesLayers) target.emulated.emplace_back("viewport_index_layer");
  target.writesViewports &= !target.emulates("multi_viewport");
  request.state.outline = dice.among({Outline::None, Outline::Edges, Outline::Corners});
}

// Each of the first sets has a table for its first bindings.
Robustness randomRobustness(Dice dice) {
  Robustness robustness;
  if (!dice.oneIn(3)) return robustness;
  DescriptorTable table{.binding = dice.among({7U, 8U}), .words = dice.among({64U, 5000U})};
  for (uint32_t i = 0; i < 8; ++i) table.rows.push_back({i, 8 * i});
  robustness.tables.assign(4, table);
  robustness.checks.fill({!dice.oneIn(4), !dice.oneIn(4), !dice.oneIn(4)});
  robustness.hasNullDescriptors = dice.oneIn(2);
  return robustness;
}

}  // namespace

// Each part has dice of its own, so that a new choice in one leaves the saved inputs' others alone.
Request randomRequest(std::vector<Shader> shaders, uint32_t seed) {
  Dice dice(seed);
  auto fresh = [&] { return Dice(dice.word()); };
  Request request{.shaders = std::move(shaders), .target = randomTarget(fresh())};
  PipelineState& state = request.state;
  state.raster = randomRaster(fresh());
  state.lowerings = randomLowerings(fresh());
  state.controlPoints = dice.among<PatchSize>({{}, {.vertices = 3}, {.perDraw = true}});
  state.keepsIr = dice.oneIn(32);
  if (dice.oneIn(3) && request.shaders[0].stage == spv::ExecutionModelVertex) {
    state.clipPlanes = randomPlanes(fresh());
  }
  for (Shader& shader : request.shaders) {
    shader.treatments = randomTreatments(fresh());
    if (dice.oneIn(3)) shader.specialization.push_back({dice.below(3), 1 + dice.below(3)});
  }
  askForPrepass(request, fresh());
  state.robustness = randomRobustness(fresh());
  // Where it has no room for the check, it needs the pre-pass.
  state.robustness.checks[0].vertexInputs = request.target.holdsPasses && dice.oneIn(3);
  return request;
}

}  // namespace underpass::test
