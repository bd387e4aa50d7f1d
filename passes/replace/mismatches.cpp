#include "passes/replace/mismatches.h"

#include <algorithm>

#include "ir/grammar.h"

namespace underpass::passes {

using namespace ir;

namespace {

std::string quoted(const std::string& name) { return name.empty() ? "" : " (\"" + name + "\")"; }
std::string modeName(Word mode) { return spirv::enumerantName("ExecutionMode", mode); }
std::string the(const Signature& shader) { return "the " + stageName(shader.stage) + " shader"; }

std::string describe(const Slot& slot, const SlotContent& content) {
  return (slot.patch ? "patch location " : "location ") + std::to_string(slot.location) +
         (slot.index ? ", index " + std::to_string(slot.index) : "") +
         (slot.component ? ", component " + std::to_string(slot.component) : "") +
         quoted(content.name);
}

const SlotContent* find(const Slots& slots, const Slot& slot) {
  const auto found = slots.find(slot);
  return found == slots.end() ? nullptr : &found->second;
}

// Attributes and attachments have a format for a whole location, whatever components are used.
const SlotContent* findLocation(const Slots& slots, Slot slot) {
  for (slot.component = 0; slot.component < 4; ++slot.component) {
    if (const SlotContent* found = find(slots, slot)) return found;
  }
  return nullptr;
}

bool fitSameFormats(const SlotContent& a, const SlotContent& b) {
  return a.kind == b.kind && (a.width == 64) == (b.width == 64);
}

bool sameType(const SlotContent* a, const SlotContent* b) {
  return a && b && a->kind == b->kind && a->width == b->width;
}

std::string versionMismatch(Word version, Word newest) {
  if (version <= newest) return {};
  auto text = [](Word v) { return std::to_string(v >> 16) + "." + std::to_string(v >> 8 & 0xFF); };
  return "it is SPIR-V " + text(version) + "; compile it for " + text(newest) + " or older";
}

std::string inputMismatch(const Signature& replacement, const Signature& original) {
  for (const auto& [slot, input] : replacement.inputs) {
    const SlotContent* given = findLocation(original.inputs, slot);
    if (!input.used || (given && fitSameFormats(input, *given))) continue;
    return "it reads the input at " + describe(slot, input) +
           (given ? " as " + input.type() + ", and the original as " + given->type()
                  : ", which the original lacks");
  }
  return {};
}

std::string colourMismatch(const Signature& replacement, const Signature& original) {
  for (const auto& [slot, output] : original.outputs) {
    const SlotContent* given = findLocation(replacement.outputs, slot);
    if (!output.used || (given && fitSameFormats(output, *given))) continue;
    return "the original writes the output at " + describe(slot, output) +
           (given ? " as " + output.type() + ", not " + given->type() : ", which it lacks");
  }
  return {};
}

std::string descriptorMismatch(const Descriptor& wanted, const Signature& original) {
  const Descriptor* other = nullptr;
  uint64_t count = 0;
  // Several variables may share a binding.
  for (const Descriptor& given : original.descriptors) {
    if (given.set != wanted.set || given.binding != wanted.binding) continue;
    other = &given;
    const bool isHalf =
        given.kind == kCombinedSampler && (wanted.kind == kSampler || wanted.kind == kSampledImage);
    if (given.kind == wanted.kind || isHalf) count = std::max(count, given.count);
  }
  if (wanted.count <= count) return {};
  const std::string start = "it uses set " + std::to_string(wanted.set) + ", binding " +
                            std::to_string(wanted.binding) + quoted(wanted.name);
  if (!other) return start + ", which the original does not use";
  if (count == 0) {
    return start + " as " + std::string(wanted.kind) + ", and the original as " +
           std::string(other->kind);
  }
  const bool unsized = wanted.count == Descriptor::kUnsized;
  return start + " as an array of " + (unsized ? "any length" : std::to_string(wanted.count)) +
         ", and the original has only " + std::to_string(count);
}

std::string pushMismatch(const Signature& replacement, const Signature& original) {
  if (replacement.pushBegin >= original.pushBegin && replacement.pushEnd <= original.pushEnd) {
    return {};
  }
  if (original.pushEnd == 0) return "it uses push constants, and the original does not";
  auto bytes = [](const Signature& shader) {
    return "bytes " + std::to_string(shader.pushBegin) + " to " + std::to_string(shader.pushEnd);
  };
  return "its push constants take " + bytes(replacement) + ", and the original's only " +
         bytes(original);
}

std::string missingMode(const Signature& replacement, const Signature& original) {
  // The two tessellation stages share their modes, so they are checked together.
  if (stageName(original.stage).starts_with("tessellation")) return {};
  const ModeGroups& groups = modeGroups();
  for (const ModeGroup* group :
       {&groups.input, &groups.output, &groups.vertices, &groups.primitives, &groups.origin}) {
    if (original.mode(*group) && !replacement.mode(*group)) {
      return std::string("it declares no ") + group->name;
    }
  }
  return {};
}

std::string topologyMismatch(const Signature& replacement, const Signature& original) {
  const auto now = replacement.mode(modeGroups().input);
  const auto before = original.mode(modeGroups().input);
  if (!now || !before || now == before) return {};
  return "its input primitive is " + modeName(*now) + ", and the pipeline's topology needs " +
         modeName(*before);
}

// Empty if the shader sets no mode of the group.
std::string setting(const Signature& shader, const ModeGroup& group) {
  const auto mode = shader.mode(group);
  if (!mode) return {};
  return mode == spv::ExecutionModeOutputVertices ? std::to_string(shader.modes.at(*mode))
                                                  : modeName(*mode);
}

std::string sharedModeMismatch(const Neighbours& now, const Neighbours& originals,
                               const ModeGroup& group) {
  const std::string control = setting(now.producer, group);
  const std::string evaluation = setting(now.consumer, group);
  if (control == setting(originals.producer, group) &&
      evaluation == setting(originals.consumer, group)) {
    return {};
  }
  if (control.empty() && evaluation.empty()) {
    return std::string("neither tessellation shader declares the ") + group.name;
  }
  if (control.empty() || evaluation.empty() || control == evaluation) return {};
  return std::string("the ") + group.name + " is " + control + " in " + the(now.producer) +
         ", but " + evaluation + " in " + the(now.consumer);
}

bool wasBrokenAlike(const Neighbours& originals, const Slot& slot, const SlotContent& input,
                    const SlotContent* output) {
  const SlotContent* oldInput = find(originals.consumer.inputs, slot);
  const SlotContent* oldOutput = find(originals.producer.outputs, slot);
  if (!sameType(oldInput, &input) || !oldInput->used) return false;
  // Compilers drop an output that is never written, which loses nothing.
  return output ? sameType(output, oldOutput) : !sameType(oldOutput, oldInput) || !oldOutput->used;
}

}  // namespace

std::string stateMismatch(const Signature& replacement, const Signature& original,
                          const Signature* previous, Word newestSpirvVersion) {
  std::string found;
  auto note = [&](std::string mismatch) {
    if (found.empty()) found = std::move(mismatch);
  };
  note(versionMismatch(replacement.version, std::max(original.version, newestSpirvVersion)));
  note(missingMode(replacement, original));
  if (!previous) note(inputMismatch(replacement, original));
  if (original.stage == spv::ExecutionModelFragment) note(colourMismatch(replacement, original));
  if (original.stage == spv::ExecutionModelGeometry &&
      (!previous || previous->stage == spv::ExecutionModelVertex)) {
    note(topologyMismatch(replacement, original));
  }
  for (const Descriptor& wanted : replacement.descriptors) {
    note(descriptorMismatch(wanted, original));
  }
  note(pushMismatch(replacement, original));
  return found;
}

std::string linkMismatch(const Neighbours& now, const Neighbours& originals) {
  for (const auto& [slot, input] : now.consumer.inputs) {
    const SlotContent* output = find(now.producer.outputs, slot);
    if (!input.used || sameType(&input, output) || wasBrokenAlike(originals, slot, input, output)) {
      continue;
    }
    return the(now.consumer) + " reads " + describe(slot, input) +
           (output
                ? " as " + input.type() + ", but " + the(now.producer) + " gives " + output->type()
                : ", which " + the(now.producer) + " does not give");
  }
  if (now.producer.stage != spv::ExecutionModelTessellationControl) return {};
  const ModeGroups& groups = modeGroups();
  for (const ModeGroup* group :
       {&groups.vertices, &groups.domain, &groups.spacing, &groups.winding}) {
    std::string found = sharedModeMismatch(now, originals, *group);
    if (!found.empty()) return found;
  }
  return {};
}

std::string primitiveMismatch(const Signature& control, const Neighbours& now) {
  auto isSet = [&](spv::ExecutionMode mode) {
    return control.modes.contains(mode) || now.producer.modes.contains(mode);
  };
  spv::ExecutionMode made = spv::ExecutionModeTriangles;
  if (isSet(spv::ExecutionModeIsolines)) made = spv::ExecutionModeInputLines;
  if (isSet(spv::ExecutionModePointMode)) made = spv::ExecutionModeInputPoints;
  const auto taken = now.consumer.mode(modeGroups().input);
  if (!taken || taken == made) return {};
  return "the geometry shader's input primitive is " + modeName(*taken) +
         ", and the tessellation modes need " + modeName(made);
}

}  // namespace underpass::passes
