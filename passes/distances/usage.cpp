#include "passes/distances/usage.h"

#include "ir/error.h"
#include "ir/grammar.h"
#include "ir/types.h"
#include "passes/distances/plainly_signed.h"
#include "passes/distances/sign_analysis.h"
#include "passes/optimize/simplify.h"

namespace underpass::passes {
namespace {

using namespace ir;

Word checkedLength(Module& module, const InterfaceItem& item, DistanceKind kind) {
  const std::string name = spirv::enumerantName("BuiltIn", builtInOf(kind));
  if (!item.type->is(spv::OpTypeArray) || !isFloat32(elementType(item.type))) {
    malformed(name + " is not an array of 32-bit floats");
  }
  const Word length = elementCount(module, item.type);
  if (length > kMaxDistances) {
    unsupported(name + " has " + std::to_string(length) + " elements; the limit is " +
                std::to_string(kMaxDistances));
  }
  return length;
}

DistanceArray describeArray(const EntryPoint& entry, const InterfaceItem& item, DistanceKind kind) {
  auto has = [&](spv::Decoration which) { return item.decoration(which).has_value(); };
  DistanceArray array{.length = checkedLength(entry.module(), item, kind),
                      .read = item.read,
                      .written = item.written,
                      .invariant = has(spv::DecorationInvariant),
                      .stream = item.decoration(spv::DecorationStream)};
  if (item.written) array.mayBeNegative = (1U << array.length) - 1;
  if (entry.stage() == spv::ExecutionModelFragment) {
    if (item.perVertex) unsupported("distances cannot be read per vertex in a fragment shader");
    array.interpolation = {has(spv::DecorationFlat), has(spv::DecorationNoPerspective),
                           has(spv::DecorationCentroid), has(spv::DecorationSample)};
  }
  const std::optional<Word> offset = item.decoration(spv::DecorationOffset);
  const std::optional<Word> buffer = item.decoration(spv::DecorationXfbBuffer);
  if (item.written && offset && buffer && entry.mode(spv::ExecutionModeXfb)) {
    array.capture = {*buffer, item.decoration(spv::DecorationXfbStride).value_or(0), *offset};
  }
  return array;
}

bool needsSampleShading(const InterfaceItem& item) {
  return !item.isOutput && item.read &&
         (item.builtIn == spv::BuiltInSampleId || item.builtIn == spv::BuiltInSamplePosition ||
          item.decoration(spv::DecorationSample));
}

std::optional<Primitive> outputPrimitive(const EntryPoint& entry) {
  if (entry.mode(spv::ExecutionModePointMode) || entry.mode(spv::ExecutionModeOutputPoints)) {
    return Primitive::Points;
  }
  if (entry.mode(spv::ExecutionModeIsolines) || entry.mode(spv::ExecutionModeOutputLineStrip) ||
      entry.mode(spv::ExecutionModeOutputLinesEXT)) {
    return Primitive::Lines;
  }
  if (entry.mode(spv::ExecutionModeTriangles) || entry.mode(spv::ExecutionModeQuads) ||
      entry.mode(spv::ExecutionModeOutputTriangleStrip) ||
      entry.mode(spv::ExecutionModeOutputTrianglesEXT)) {
    return Primitive::Triangles;
  }
  return std::nullopt;
}

}  // namespace

spv::BuiltIn builtInOf(DistanceKind kind) {
  return kind == kClip ? spv::BuiltInClipDistance : spv::BuiltInCullDistance;
}

bool declaresEmulatedCapability(const Module& module, const Target& target) {
  return (target.emulates(kClipDistanceFeature) &&
          module.hasCapability(spv::CapabilityClipDistance)) ||
         (target.emulates(kCullDistanceFeature) &&
          module.hasCapability(spv::CapabilityCullDistance));
}

bool dropEmulatedCapabilities(Module& module, const Target& target) {
  bool dropped =
      target.emulates(kClipDistanceFeature) && module.removeCapability(spv::CapabilityClipDistance);
  dropped |=
      target.emulates(kCullDistanceFeature) && module.removeCapability(spv::CapabilityCullDistance);
  if (dropped) module.addCapability(spv::CapabilityShader);  // They imply it.
  return dropped;
}

std::optional<DistanceKind> emulatedKind(const InterfaceItem& item, const Target& target) {
  for (const DistanceKind kind : kDistanceKinds) {
    if (item.builtIn == builtInOf(kind) && target.emulates(kDistanceFeatures[kind])) return kind;
  }
  return std::nullopt;
}

StageUsage analyzeUsage(const EntryPoint& entry, const Interface& interface, const Target& target) {
  StageUsage usage{.stage = entry.stage(),
                   .outputPrimitive = outputPrimitive(entry),
                   .outputVertices = entry.mode(spv::ExecutionModeOutputVertices).value_or(1)};
  for (const InterfaceItem& item : interface.items()) {
    usage.shadesSamples |= entry.stage() == spv::ExecutionModelFragment && needsSampleShading(item);
    const std::optional<DistanceKind> kind = emulatedKind(item, target);
    if (!kind || (!item.read && !item.written)) continue;
    DistanceArray& array = (item.isOutput ? usage.outputs : usage.inputs).arrays[*kind];
    if (array.length != 0) malformed("two variables are the same built-in");
    array = describeArray(entry, item, *kind);
  }
  usage.inputs.taken = occupancy(entry.module(), interface, false);
  usage.outputs.taken = occupancy(entry.module(), interface, true);
  return usage;
}

bool settleSigns(const EntryPoint& entry, const Interface& interface, SideUsage& outputs) {
  bool isSettled = true;
  for (const DistanceKind kind : kDistanceKinds) {
    DistanceArray& array = outputs.arrays[kind];
    const InterfaceItem* item = interface.output(builtInOf(kind));
    for (Word i = 0; item && !item->perVertex && i < array.length; ++i) {
      const std::vector<Word> path = item->member ? std::vector{*item->member, i} : std::vector{i};
      if (!(array.mayBeNegative >> i & 1) || isPlainlySigned(entry, item->variable, path)) continue;
      if (mayHoldNegative(item->variable, path)) {
        isSettled = false;
      } else {
        array.mayBeNegative &= ~(1U << i);
      }
    }
  }
  return isSettled;
}

void refineSigns(const EntryPoint& scratch, SideUsage& outputs) {
  simplify(scratch.module());
  settleSigns(scratch, Interface(scratch), outputs);
}

}  // namespace underpass::passes
