#include "passes/planes/add_planes.h"

#include <bit>

#include "ir/constants.h"
#include "ir/types.h"
#include "passes/distances/usage.h"
#include "passes/edit/detach.h"
#include "passes/edit/device_address.h"
#include "passes/edit/insert_code.h"
#include "passes/edit/locations.h"
#include "passes/geometry/counted_emits.h"
#include "passes/planes/clip_vertex.h"

namespace underpass::passes {
namespace {

using namespace ir;

Word writtenLength(const EntryPoint& entry, const Interface& interface, spv::BuiltIn builtIn) {
  const InterfaceItem* item = interface.output(builtIn);
  return item && item->written ? elementCount(entry.module(), item->type) : 0;
}

void check(uint64_t total, Word limit, const char* what) {
  if (total <= limit) return;
  unsupported("with the clip planes the shader has " + std::to_string(total) + " " + what +
              ", and the limit is " + std::to_string(limit));
}

// The length of the array that holds `clip` distances.
Word paddedLength(uint64_t clip, Word cull, const Target& target) {
  check(clip, kMaxDistances, "clip distances");
  check(clip + cull, kMaxDistances, "clip and cull distances");
  const bool areNative =
      !target.emulates(kClipDistanceFeature) && !target.emulates(kCullDistanceFeature);
  const bool straddles = clip < 4 && cull <= 4 && clip + cull > 4;
  return target.needsAlignedCullDistances && areNative && straddles ? 4 : static_cast<Word>(clip);
}

Instruction* loadAsVec4(Builder& b, const InterfaceItem& item) {
  Instruction* value = b.load(item.member ? b.element(item.variable, *item.member) : item.variable);
  if (componentCount(item.type) == 4) return value;
  Module& module = b.module();
  Instruction* type = vectorType(module, floatType(module), 4);
  return b.emit(spv::OpCompositeConstruct, type, {value, floatConstant(module, 1)});
}

// A pointer to the draw's PlaneTable, with a member for each plane and then the mask.
Instruction* planeTable(Builder& b, Instruction* planeType, Parameters& parameters) {
  Module& module = b.module();
  useDeviceAddresses(module);
  Args members(kMaxDistances, planeType);
  members.emplace_back(uintType(module));
  Instruction* table = module.add(Section::Globals, spv::OpTypeStruct, nullptr, members);
  setName(module, table, "underpass_PlaneTable");
  decorate(module, table, {spv::DecorationBlock});
  for (Word i = 0; i < members.size(); ++i) {
    module.add(Section::Decorations, spv::OpMemberDecorate, nullptr,
               {table, i, spv::DecorationOffset, i * sizeof(Plane)});
  }
  Instruction* low = parameters.load(b, Parameter::PlaneTableLow);
  Instruction* high = parameters.load(b, Parameter::PlaneTableHigh);
  Instruction* pointer = pointerType(module, spv::StorageClassPhysicalStorageBuffer, table);
  return b.bitcast(pointer, b.vector({low, high}));
}

// A disabled plane gives a plain 0, since 0 times an infinite coordinate would be NaN.
std::vector<Instruction*> distancesTo(Builder& b, Instruction* vertex, const ClipPlanes& request,
                                      Parameters& parameters) {
  Module& module = b.module();
  Instruction* zero = floatConstant(module, 0);
  Instruction* table = request.perDraw ? planeTable(b, vertex->type(), parameters) : nullptr;
  auto fromTable = [&](Word member) {
    Instruction* pointer = b.element(table, member);
    return b.emit(spv::OpLoad, pointeeType(pointer),
                  {pointer, spv::MemoryAccessAlignedMask, alignof(PlaneTable)});
  };
  Instruction* drawMask = table ? fromTable(kMaxDistances) : nullptr;

  std::vector<Instruction*> distances(std::bit_width(request.mask), zero);
  for (Word i = 0; i < distances.size(); ++i) {
    if (!(request.mask >> i & 1)) continue;
    if (table) {
      Instruction* distance = b.emit(spv::OpDot, zero->type(), {fromTable(i), vertex});
      Instruction* bit = b.apply(spv::OpBitwiseAnd, drawMask, uintConstant(module, 1U << i));
      Instruction* enabled = b.compare(spv::OpINotEqual, bit, uintConstant(module, 0));
      distances[i] = b.select(enabled, distance, zero);
    } else {
      Args coefficients;
      for (const float x : request.planes.at(i))
        coefficients.emplace_back(floatConstant(module, x));
      Instruction* plane = module.intern(spv::OpConstantComposite, vertex->type(), coefficients);
      distances[i] = b.emit(spv::OpDot, zero->type(), {plane, vertex});
    }
  }
  return distances;
}

// A built-in may appear only once, so every declaration goes, used or not. Returns the Private
// array that the shader now writes, or null.
Instruction* detachOwnDistances(const EntryPoint& entry, const Interface& interface) {
  std::vector<InterfaceItem> own = interface.items();
  std::erase_if(own, [](const InterfaceItem& item) {
    return !item.isOutput || item.builtIn != spv::BuiltInClipDistance;
  });
  for (const InterfaceItem& item : own) {
    if (item.written && item.decoration(spv::DecorationOffset)) {
      unsupported("planes cannot be appended to clip distances that transform feedback captures");
    }
  }
  const std::vector<Instruction*> shadows = detach(entry.module(), own);
  for (size_t i = 0; i < own.size(); ++i) {
    if (own[i].written) return shadows[i];
  }
  return nullptr;
}

bool lowerClipPlanes(Stage& last, Stage* fragment, const ClipPlanes& request,
                     const Target& target) {
  if (!addClipPlanes(last.entry, request, last.parameters, target)) return false;
  last.note(kPlanesPass);
  const DroppedClipVertex dropped =
      dropClipVertex(last.entry, request.clipVertex, fragment ? &fragment->entry : nullptr);
  fitOutputsToLimits(last.entry, target);
  if (dropped.output) last.note(kPlanesPass, "drops the clip vertex");
  if (fragment && dropped.input) fragment->note(kPlanesPass, "drops the clip vertex");
  return true;
}

bool isAskedFor(const Shader& shader, const PipelineState& state, const Target&) {
  return state.clipPlanes && state.raster.mayRasterize &&
         shader.stage != spv::ExecutionModelFragment;
}

void run(Pipeline& pipeline) {
  Stage& last = pipeline.beforeRasterizer().back();
  const bool changed = blame(last.shader, [&] {
    return lowerClipPlanes(last, pipeline.fragment(), *pipeline.state.clipPlanes, pipeline.target);
  });
  if (changed) return;
  pipeline.notes.push_back(
      "clip planes leave " + last.shader.name +
      " alone: it has its own clip distances or no Position, or no plane is enabled");
}

}  // namespace

Pass clipPlanesPass() {
  return {.name = kPlanesPass, .isAskedFor = isAskedFor, .runOnPipeline = run};
}

bool addClipPlanes(const EntryPoint& entry, const ClipPlanes& request, Parameters& parameters,
                   const Target& target) {
  if (const std::string fault = faultOf(request); !fault.empty()) unsupported(fault);
  Module& module = entry.module();
  const Interface before(entry);
  const Word ownLength = writtenLength(entry, before, spv::BuiltInClipDistance);
  if (request.mask == 0 || (ownLength > 0 && !request.append)) return false;
  const InterfaceItem* vertex = findClipVertex(before, request.clipVertex);
  if (!vertex) return false;
  const Word length = paddedLength(uint64_t{ownLength} + std::bit_width(request.mask),
                                   writtenLength(entry, before, spv::BuiltInCullDistance), target);

  const InterfaceItem* position = before.output(spv::BuiltInPosition);
  if (!position) position = vertex;
  const std::optional<Word> stream = position->decoration(spv::DecorationStream);
  bool invariant = false;
  for (const InterfaceItem* source : {position, vertex, before.output(spv::BuiltInClipDistance)}) {
    invariant |= source && source->decoration(spv::DecorationInvariant);
  }
  Instruction* own = detachOwnDistances(entry, before);
  const Interface interface(entry);
  vertex = findClipVertex(interface, request.clipVertex);
  if (!vertex) malformed("Position has decorations that contradict each other");

  module.addCapability(spv::CapabilityClipDistance);
  Instruction* output = addBuiltIn(module, spv::StorageClassOutput, spv::BuiltInClipDistance,
                                   arrayType(module, floatType(module), length));
  if (invariant) decorate(module, output, {spv::DecorationInvariant});
  if (stream) decorate(module, output, {spv::DecorationStream, *stream});
  runAtOutput(entry, "underpass_clip_planes", [&](Builder& b) {
    for (Word i = 0; i < ownLength; ++i) {
      Instruction* distance = b.load(b.element(own, i));
      b.store(b.element(output, i), distance);
    }
    Instruction* point = loadAsVec4(b, *vertex);
    Word index = ownLength;
    for (Instruction* distance : distancesTo(b, point, request, parameters)) {
      b.store(b.element(output, index++), distance);
    }
    while (index < length) b.store(b.element(output, index++), floatConstant(module, 0));
  });
  return true;
}

void fitOutputsToLimits(const EntryPoint& entry, const Target& target) {
  entry.completeInterfaceList();
  const uint64_t components = occupancy(entry.module(), Interface(entry), true).components();
  check(components, target.outputLimit(entry.stage()), "output components");
  if (entry.stage() != spv::ExecutionModelGeometry) return;
  auto vertices = [&] { return entry.mode(spv::ExecutionModeOutputVertices).value_or(1); };
  // Emulation may round the distances up to whole locations.
  if ((components + 3) * vertices() > target.maxGeometryTotalComponents) lowerToCountedEmits(entry);
  check(components * vertices(), target.maxGeometryTotalComponents,
        "output components in all its vertices");
}

}  // namespace underpass::passes
