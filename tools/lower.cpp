#include "tools/lower.h"

#include <algorithm>
#include <charconv>
#include <cstdio>

#include "common/settings/planes_text.h"
#include "ir/constants.h"
#include "passes/distances/offline.h"
#include "passes/draw/draw_parameters.h"
#include "passes/draw/draw_values.h"
#include "passes/draw/patch_vertices.h"
#include "passes/optimize/dead_code.h"
#include "passes/optimize/specialize.h"
#include "passes/pipeline/lower_pipeline.h"
#include "passes/planes/add_planes.h"
#include "passes/planes/clip_vertex.h"
#include "tools/files.h"

namespace underpass::tools {
namespace {

using namespace passes;

constexpr std::string_view kPack = "pack_clip_distances";
constexpr std::string_view kTest = "test_clip_distances";
constexpr ir::Word kMaxPatchVertices = 64;

template <class T>
T valueOf(ir::Result<T> result, const std::string& option) {
  if (!result) throw Failure(option + ": " + result.error().message);
  return *result;
}

// The options, checked against each other.
struct Request {
  explicit Request(const LowerOptions& given) : options(given) {
    for (size_t i = 0; i < lowerings.size(); ++i) lowerings[i] = names(kLoweringNames[i]);
    if (const std::string fault = faultOf(lowerings); !fault.empty()) throw Failure(fault);
    if (options.mask) mask = valueOf(parsePlaneMask(*options.mask), "--clip-mask");
    if (mask && !options.planes && !names(kTest)) {
      throw Failure("--clip-mask needs --clip-planes, or --lower " + std::string(kTest));
    }
    if (options.planes) readPlanes();
    if (options.patchVertices) readPatchSize();
  }

  bool names(std::string_view lowering) const {
    return std::ranges::find(options.lowerings, lowering) != options.lowerings.end();
  }

  void readPlanes() {
    planes = {.planes = valueOf(parsePlanes(*options.planes), "--clip-planes"),
              .append = options.appendPlanes,
              .clipVertex = parseClipVertex(options.clipVertex)};
    if (planes->planes.empty()) throw Failure("--clip-planes: no plane is given");
    planes->mask = mask.value_or(maskOfFirst(planes->planes.size()));
    if (const std::string fault = faultOf(*planes); !fault.empty()) throw Failure(fault);
  }

  void readPatchSize() {
    if (!lowerings[kPatchVertices]) throw Failure("--patch-vertices needs --lower patch_vertices");
    const std::string& text = *options.patchVertices;
    patch.perDraw = text == "dynamic";
    if (patch.perDraw) return;
    ir::Word count = 0;
    const char* end = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
    if (end != text.data() + text.size() || count == 0 || count > kMaxPatchVertices) {
      throw Failure("--patch-vertices takes dynamic, or a number from 1 to " +
                    std::to_string(kMaxPatchVertices));
    }
    patch.vertices = count;
  }

  const LowerOptions& options;
  Lowerings lowerings{};
  std::optional<ir::Word> mask;
  std::optional<ClipPlanes> planes;
  PatchSize patch;
};

ir::EntryPoint chooseEntry(ir::Module& module, const std::string& wanted) {
  std::vector<ir::EntryPoint> found;
  std::string all;
  for (const ir::EntryPoint& entry : ir::entryPoints(module)) {
    const std::string stage = ir::stageName(entry.stage());
    const std::string both = stage + ":" + entry.name();
    all += (all.empty() ? "" : ", ") + both;
    if (wanted.empty() || wanted == entry.name() || wanted == stage || wanted == both) {
      found.push_back(entry);
    }
  }
  if (found.size() == 1) return found[0];
  if (all.empty()) throw Failure("the module has no entry point");
  throw Failure("a lowering works on one entry point; give --entry one of " + all);
}

// An evaluation shader may declare the control shader's output size itself.
PatchSize patchSizeFor(const ir::EntryPoint& entry, const PatchSize& given) {
  if (entry.stage() != spv::ExecutionModelTessellationEvaluation) return given;
  const std::optional<ir::Word> own = entry.mode(spv::ExecutionModeOutputVertices);
  if (given.perDraw) throw Failure("only a control shader's patch size can be dynamic");
  if (own && given.vertices && own != given.vertices) {
    throw Failure("--patch-vertices contradicts the shader's OutputVertices " +
                  std::to_string(*own));
  }
  return own ? PatchSize{own} : given;
}

bool feedsRasterizer(const Stage& stage) {
  return stage.is(spv::ExecutionModelVertex) || stage.is(spv::ExecutionModelGeometry) ||
         stage.is(spv::ExecutionModelTessellationEvaluation);
}

void say(std::string_view subject, const std::string& text) {
  std::fprintf(stderr, "%s: %s\n", std::string(subject).c_str(), text.c_str());
}

bool report(std::string_view lowering, bool changed) {
  say(lowering, changed ? "changed" : "unchanged");
  return changed;
}

// The result depends on the lengths of the distance arrays, so those may not change afterwards.
bool freezeLengths(const Stage& stage) {
  const ir::Interface interface(stage.entry);
  const bool isOpen = std::ranges::any_of(interface.items(), [](const ir::InterfaceItem& item) {
    return (item.builtIn == spv::BuiltInClipDistance || item.builtIn == spv::BuiltInCullDistance) &&
           item.type->is(spv::OpTypeArray) && !ir::isFixedConstant(item.type->value(1));
  });
  if (isOpen) say("warning", "a distance array's length needs the specialization constants fixed");
  return isOpen && freezeSpecConstants(*stage.module);
}

bool addPlanes(Stage& stage, const Request& request, const Target& target) {
  if (!feedsRasterizer(stage) ||
      !addClipPlanes(stage.entry, *request.planes, stage.parameters, target)) {
    return false;
  }
  if (!request.options.keepClipVertex) {
    dropClipVertex(stage.entry, request.planes->clipVertex, nullptr);
  }
  fitOutputsToLimits(stage.entry, target);
  return true;
}

bool addTest(const Stage& stage, const Request& request) {
  if (!stage.is(spv::ExecutionModelFragment)) return false;
  const AddedClipTest added =
      testClipDistances(stage.entry, {.location = request.options.location,
                                      .mask = request.mask.value_or(maskOfFirst(kMaxDistances)),
                                      .samples = request.options.samples});
  if (!added.inexactIf.empty()) say("warning", "clipping is not exact if " + added.inexactIf);
  return added.changed;
}

void bind(Stage& stage, const Target& target) {
  const DrawInputs inputs = bindParameters({&stage, 1}, target);
  if (inputs.basesLocation) say("bases", "location " + std::to_string(*inputs.basesLocation));
  if (inputs.valuesLocation) say("values", "location " + std::to_string(*inputs.valuesLocation));
}

bool run(Stage& stage, const Request& request) {
  // No device is known, so these are the limits of the roomiest ones.
  Target target{.maxInputComponents = {0, 128, 128, 128, 128},
                .maxOutputComponents = {128, 128, 128, 128, 0},
                .maxGeometryTotalComponents = 16384,
                .maxVertexAttributes = 32};
  if (request.names(kDrawParametersPass)) target.emulated = {kDrawParametersFeature};
  if (request.lowerings[kPatchVertices] && appliesTo(kPatchVertices, stage.shader.stage) &&
      lowerPatchVertices(stage.entry, patchSizeFor(stage.entry, request.patch), stage.parameters)) {
    stage.note(kLoweringNames[kPatchVertices]);
  }
  lowerAlone(stage, {.lowerings = request.lowerings}, target);
  bool changed =
      (request.planes || request.names(kPack) || request.names(kTest)) && freezeLengths(stage);
  for (const std::string& name : loweringNames()) {
    if (!request.names(name) || name == kPack || name == kTest) continue;
    changed |= report(name, std::ranges::count(stage.changes, name, &Change::pass) > 0);
  }
  if (request.planes) changed |= report(kPlanesPass, addPlanes(stage, request, target));
  bind(stage, target);
  if (request.names(kPack)) {
    changed |= report(
        kPack, feedsRasterizer(stage) && packClipDistances(stage.entry, request.options.location));
  }
  if (request.names(kTest)) changed |= report(kTest, addTest(stage, request));
  return changed;
}

}  // namespace

std::vector<std::string> loweringNames() {
  std::vector<std::string> names(kLoweringNames.begin(), kLoweringNames.end());
  for (const std::string_view name : {kDrawParametersPass, kPack, kTest}) names.emplace_back(name);
  return names;
}

void lower(std::unique_ptr<ir::Module>& module, const LowerOptions& options) {
  const Request request(options);
  if (options.lowerings.empty() && !request.planes && options.entry.empty()) return;
  const ir::EntryPoint entry = chooseEntry(*module, options.entry);
  // With a lone entry point, a lowering that changes nothing leaves every word as it was.
  if (ir::entryPoints(*module).size() > 1) isolateEntryPoint(entry);
  Stage stage{{.stage = entry.stage()}, std::move(module), entry};
  if (run(stage, request)) {
    entry.completeInterfaceList();
    removeUnusedGlobals(*stage.module);
  }
  module = std::move(stage.module);
}

}  // namespace underpass::tools
