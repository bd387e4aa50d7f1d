#include "passes/draw/draw_values.h"

#include <algorithm>

#include "ir/constants.h"
#include "ir/error.h"
#include "ir/geometry.h"
#include "ir/types.h"
#include "passes/edit/insert_code.h"
#include "passes/edit/locations.h"

namespace underpass::passes {
namespace {

using namespace ir;

// The length that compilers give to a tessellation shader's inputs.
constexpr Word kMaxPatchVertices = 32;

Occupancy takenBy(const EntryPoint& entry, bool outputs) {
  return occupancy(entry.module(), Interface(entry), outputs);
}

Instruction* declare(const EntryPoint& entry, spv::StorageClass storage, Word location, Word words,
                     Word vertices) {
  Module& module = entry.module();
  Instruction* type = vectorType(module, uintType(module), words);
  if (vertices > 0) type = arrayType(module, type, vertices);
  const std::string name = std::string("underpass_draw_") +
                           (storage == spv::StorageClassInput ? "in" : "out") +
                           std::to_string(location);
  Instruction* variable = addGlobalVariable(module, name, storage, type);
  decorate(module, variable, {spv::DecorationLocation, location});
  return variable;
}

// Every vertex holds the same, so the first will do.
Instruction* loadInput(Builder& b, const EntryPoint& entry, Word location, Word words) {
  Word vertices = entry.stage() == spv::ExecutionModelVertex ? 0 : kMaxPatchVertices;
  if (entry.stage() == spv::ExecutionModelGeometry) vertices = geometryOf(entry).verticesIn;
  Instruction* input = declare(entry, spv::StorageClassInput, location, words, vertices);
  return b.load(vertices > 0 ? b.element(input, 0) : input);
}

void distribute(Builder& b, Instruction* words, Parameter first, const Parameters& parameters) {
  for (Word i = 0; i < componentCount(words->type()); ++i) {
    const auto which = static_cast<Parameter>(static_cast<Word>(first) + i);
    if (Instruction* variable = parameters.variable(which)) b.store(variable, b.extract(words, i));
  }
}

Word freeVarying(const EntryPoint& producer, const EntryPoint& consumer, const Target& target) {
  const Occupancy outputs = takenBy(producer, true);
  const Word limit =
      std::min(target.outputLimit(producer.stage()), target.inputLimit(consumer.stage()));
  const auto location = LocationAllocator(outputs, takenBy(consumer, false), limit).take();
  if (!location || outputs.components() + kValueWords > limit) {
    unsupported("no free varying for per-draw values between the " + stageName(producer.stage()) +
                " and " + stageName(consumer.stage()) + " stages");
  }
  return *location;
}

void handOn(Builder& b, const EntryPoint& entry, const EntryPoint& next, Word location,
            Instruction* values) {
  if (entry.stage() != spv::ExecutionModelTessellationControl) {
    return b.store(declare(entry, spv::StorageClassOutput, location, kValueWords, 0), values);
  }
  std::optional<Word> vertices = entry.mode(spv::ExecutionModeOutputVertices);
  if (!vertices) vertices = next.mode(spv::ExecutionModeOutputVertices);
  if (vertices.value_or(0) == 0) malformed("no tessellation shader declares OutputVertices");
  Instruction* own =
      b.load(builtInInput(b, Interface(entry), spv::BuiltInInvocationId, intType(b.module())));
  Instruction* output = declare(entry, spv::StorageClassOutput, location, kValueWords, *vertices);
  b.store(b.access(output, {own}), values);
}

DrawInputs chooseInputs(std::span<Stage> users, const Target& target) {
  const EntryPoint& first = users[0].entry;
  const Word limit = first.stage() == spv::ExecutionModelVertex ? 4 * target.maxVertexAttributes
                                                                : target.inputLimit(first.stage());
  LocationAllocator allocator({}, takenBy(first, false), limit);
  auto take = [&] {
    const std::optional<Word> location = allocator.take();
    if (!location) {
      unsupported("no free vertex attribute for per-draw values: the device has " +
                  std::to_string(allocator.limit()));
    }
    return location;
  };
  DrawInputs inputs;
  if (users[0].parameters.usesBases()) inputs.basesLocation = take();
  if (users.back().parameters.usesValues()) inputs.valuesLocation = take();
  for (const Stage& user : users) {
    inputs.readsPlanes |= user.parameters.variable(Parameter::PlaneTableLow) != nullptr;
    inputs.readsDrawIndex |= user.parameters.variable(Parameter::DrawIndex) != nullptr;
  }
  return inputs;
}

bool usesAny(const Parameters& parameters) {
  return parameters.usesValues() || parameters.usesBases();
}

}  // namespace

DrawInputs bindParameters(std::span<Stage> stages, const Target& target) {
  while (!stages.empty() && !usesAny(stages.back().parameters)) {
    stages = stages.first(stages.size() - 1);
  }
  if (stages.empty()) return {};
  const DrawInputs inputs = chooseInputs(stages, target);
  // Where each stage receives DrawValues or DrawBases.
  std::vector<Word> locations{inputs.valuesLocation ? *inputs.valuesLocation
                                                    : *inputs.basesLocation};
  for (size_t i = 1; i < stages.size(); ++i) {
    locations.push_back(freeVarying(stages[i - 1].entry, stages[i].entry, target));
  }

  for (size_t i = 0; i < stages.size(); ++i) {
    Stage& user = stages[i];
    runAtEntry(user.entry, "underpass_load_parameters", [&](Builder& b) {
      if (user.parameters.usesBases()) {
        Instruction* bases = loadInput(b, user.entry, *inputs.basesLocation, kBaseWords);
        distribute(b, bases, Parameter::BaseVertex, user.parameters);
      }
      if (!inputs.valuesLocation) return;
      Instruction* values = loadInput(b, user.entry, locations[i], kValueWords);
      distribute(b, values, Parameter::PlaneTableLow, user.parameters);
      if (i + 1 == stages.size()) return;
      handOn(b, user.entry, stages[i + 1].entry, locations[i + 1], values);
    });
    user.note(kDrawValuesPass, "takes per-draw values at location " + std::to_string(locations[i]));
  }
  return inputs;
}

Pass drawValuesPass() {
  return {.name = kDrawValuesPass,
          .isNeededBy = [](Module&, const Parameters& parameters,
                           const Target&) { return usesAny(parameters); },
          .runOnPipeline =
              [](Pipeline& pipeline) {
                pipeline.drawInputs = blame(pipeline.stages[0].shader, [&] {
                  return bindParameters(pipeline.beforeRasterizer(), pipeline.target);
                });
              }};
}

}  // namespace underpass::passes
