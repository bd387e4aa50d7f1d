#include "passes/distances/pack_distances.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <bit>

#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/error.h"
#include "ir/fold.h"
#include "ir/types.h"
#include "passes/edit/detach.h"
#include "passes/edit/initializers.h"
#include "passes/edit/insert_code.h"
#include "passes/edit/route_elements.h"

namespace underpass::passes {
namespace {

using namespace ir;
using Form = Component::Form;

// Shaders write FLT_MAX or infinity to mean "far away". This leaves room to divide by w.
constexpr float kLargestDistance = 0x1p100F;

// The detached arrays of one side of a stage.
struct Shadows {
  PerKind<Instruction*> arrays{};
  Instruction* vertexCount = nullptr;  // Null unless they are per vertex.
  bool initialized = false;
};

Shadows detachDistances(const EntryPoint& entry, bool outputs, const Target& target) {
  std::vector<InterfaceItem> items = Interface(entry).items();
  std::erase_if(items, [&](const InterfaceItem& item) {
    return item.isOutput != outputs || !emulatedKind(item, target);
  });
  Shadows shadows;
  for (const InterfaceItem& item : items) {
    if (item.perVertex) shadows.vertexCount = pointeeType(item.variable)->value(1);
    shadows.initialized |= initializerOf(item.variable) != nullptr;
  }
  const std::vector<Instruction*> detached = detach(entry.module(), items);
  for (size_t i = 0; i < items.size(); ++i) {
    if (!items[i].read && !items[i].written) continue;
    shadows.arrays[items[i].builtIn == spv::BuiltInClipDistance ? kClip : kCull] = detached[i];
  }
  return shadows;
}

void decorateOutput(Module& module, Instruction* variable, const Varying& varying) {
  if (varying.invariant) decorate(module, variable, {spv::DecorationInvariant});
  if (varying.stream) decorate(module, variable, {spv::DecorationStream, *varying.stream});
  if (!varying.capture) return;
  decorate(module, variable, {spv::DecorationXfbBuffer, varying.capture->buffer});
  decorate(module, variable, {spv::DecorationOffset, varying.capture->offset});
  if (varying.capture->stride != 0) {
    decorate(module, variable, {spv::DecorationXfbStride, varying.capture->stride});
  }
}

void decorateInput(Module& module, Instruction* variable, const Interpolation& interpolation) {
  if (interpolation.flat) decorate(module, variable, {spv::DecorationFlat});
  if (interpolation.noPerspective) decorate(module, variable, {spv::DecorationNoPerspective});
  if (interpolation.centroid) decorate(module, variable, {spv::DecorationCentroid});
  if (!interpolation.sample) return;
  decorate(module, variable, {spv::DecorationSample});
  module.addCapability(spv::CapabilitySampleRateShading);
}

// What `encode` gives for a constant.
Instruction* encodeConstant(Module& module, Instruction* distance, Form form) {
  if (form == Form::Exact) return distance;
  const std::optional<uint64_t> bits = scalarBits(defaultValue(module, distance));
  if (!bits) unsupported("the initializer " + distance->describe() + " cannot be worked out");
  const auto value = std::bit_cast<float>(static_cast<Word>(*bits));
  if (form == Form::CullFlag) return floatConstant(module, value < 0 ? 0 : 1);
  return floatConstant(module, std::clamp(value, -kLargestDistance, kLargestDistance));
}

// Invocations share outputs that are per vertex, so their varying takes over the initializer.
Instruction* initializerFor(Module& module, const Varying& varying, Instruction* type,
                            const Shadows& shadows) {
  if (!shadows.initialized || !shadows.vertexCount) return nullptr;
  return composeConstant(module, type, [&](Word vertex) {
    auto valueOf = [&](Word i) {
      const Component& component = varying.components[i];
      const Instruction* array = shadows.arrays[component.kind];
      Instruction* distance = floatConstant(module, 0);
      if (array && component.index < elementCount(module, elementType(pointeeType(array)))) {
        distance = partOf(module, partOf(module, initializerOf(array), vertex), component.index);
      }
      return encodeConstant(module, distance, component.form);
    };
    return varying.components.size() == 1 ? valueOf(0)
                                          : composeConstant(module, elementType(type), valueOf);
  });
}

std::vector<Instruction*> declareVaryings(const EntryPoint& entry, const Link& link,
                                          spv::StorageClass storage, const Shadows& shadows) {
  Module& module = entry.module();
  std::vector<Instruction*> variables;
  std::vector<Instruction*> listed = entry.interfaceList();
  for (const Varying& varying : link) {
    const auto width = static_cast<Word>(varying.components.size());
    Instruction* type = vectorType(module, floatType(module), width);
    if (shadows.vertexCount) {
      type = module.intern(spv::OpTypeArray, nullptr, {type, shadows.vertexCount});
    }
    const bool isOutput = storage == spv::StorageClassOutput;
    const std::string name = std::string("underpass_distances_") + (isOutput ? "out" : "in") +
                             std::to_string(variables.size());
    Instruction* variable =
        addGlobalVariable(module, name, storage, type,
                          isOutput ? initializerFor(module, varying, type, shadows) : nullptr);
    decorate(module, variable, {spv::DecorationLocation, varying.location});
    if (isOutput) {
      decorateOutput(module, variable, varying);
    } else {
      decorateInput(module, variable, varying.interpolation);
    }
    variables.push_back(variable);
    listed.push_back(variable);
  }
  entry.setInterfaceList(listed);
  return variables;
}

Instruction* encode(Builder& b, Instruction* distance, Form form) {
  auto number = [&](float value) { return floatConstant(b.module(), value); };
  switch (form) {
    case Form::Bounded:
      return b.glsl(GLSLstd450FClamp, distance->type(),
                    {distance, number(-kLargestDistance), number(kLargestDistance)});
    case Form::CullFlag: {
      Instruction* isNegative = b.compare(spv::OpFOrdLessThan, distance, number(0));
      Instruction* one = number(1);
      return b.select(isNegative, number(0), one);
    }
    case Form::Exact: break;
  }
  return distance;
}

void routeToVaryings(Module& module, const Shadows& shadows, const Link& link,
                     const std::vector<Instruction*>& variables) {
  for (const DistanceKind kind : kDistanceKinds) {
    if (!shadows.arrays[kind]) continue;
    std::vector<ElementHome> homes;
    for (size_t i = 0; i < link.size(); ++i) {
      for (Word c = 0; c < link[i].components.size(); ++c) {
        const Component& component = link[i].components[c];
        if (component.kind != kind) continue;
        homes.push_back({component.index, variables[i], c});
        if (component.form == Form::Exact) continue;
        homes.back().encode = [form = component.form](Builder& b, Instruction* distance) {
          return encode(b, distance, form);
        };
      }
    }
    routeElements(module, shadows.arrays[kind], shadows.vertexCount != nullptr, homes);
  }
}

}  // namespace

std::vector<Instruction*> unpackInputs(const EntryPoint& entry, const Link& link,
                                       const Target& target) {
  const Shadows shadows = detachDistances(entry, false, target);
  if (entry.stage() != spv::ExecutionModelFragment && !shadows.vertexCount) return {};
  std::vector<Instruction*> variables =
      declareVaryings(entry, link, spv::StorageClassInput, shadows);
  routeToVaryings(entry.module(), shadows, link, variables);
  return variables;
}

void packOutputs(const EntryPoint& entry, const Link& link, const Target& target) {
  const Shadows shadows = detachDistances(entry, true, target);
  const std::vector<Instruction*> variables =
      declareVaryings(entry, link, spv::StorageClassOutput, shadows);
  if (shadows.vertexCount) return routeToVaryings(entry.module(), shadows, link, variables);
  if (link.empty()) return;

  runAtOutput(entry, "underpass_write_distances", [&](Builder& b) {
    for (size_t i = 0; i < link.size(); ++i) {
      std::vector<Instruction*> values;
      for (const Component& component : link[i].components) {
        Instruction* array = shadows.arrays[component.kind];
        const bool exists = array && component.index < elementCount(b.module(), pointeeType(array));
        Instruction* distance =
            exists ? b.load(b.element(array, component.index)) : floatConstant(b.module(), 0);
        values.push_back(encode(b, distance, component.form));
      }
      b.store(variables[i], b.vector(values));
    }
  });
}

}  // namespace underpass::passes
