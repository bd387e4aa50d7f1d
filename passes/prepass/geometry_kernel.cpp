// Each invocation has room for its most vertices and primitives, and writes their indices as it
// emits. Unless the count is proven, it also leaves a count, by which the indices are closed up.

#include "ir/effects.h"
#include "ir/geometry.h"
#include "passes/geometry/count_emits.h"
#include "passes/prepass/stage_kernels.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

constexpr Word kMostInvocations = 1024;
constexpr Word kMostVertices = 1 << 16;

bool endsPrimitive(const Instruction* instruction) {
  return instruction->is(spv::OpEndPrimitive) || instruction->is(spv::OpEndStreamPrimitive);
}

Word streamOf(const Instruction* instruction) {
  if (instruction->size() == 0) return 0;
  const Word stream = indexValue(instruction->value(0)).value_or(kVertexStreams);
  if (stream >= kVertexStreams) unsupported("a vertex stream is not a constant from 0 to 3");
  return stream;
}

std::vector<Instruction*> findEmitsAndEnds(const EntryPoint& entry) {
  std::vector<Instruction*> found = entry.instructions();
  std::erase_if(found, [](const Instruction* instruction) {
    if (instruction->isUnknown() && !instruction->hasType()) {
      unsupported(instruction->describe() + " is newer than this build and may emit a vertex");
    }
    return !isEmit(instruction) && !endsPrimitive(instruction);
  });
  return found;
}

void sizeOutput(const EntryPoint& entry, const Geometry& geometry, Program& program) {
  if (geometry.invocations > kMostInvocations || geometry.maxVerticesOut > kMostVertices) {
    unsupported("the geometry shader has too many invocations or vertices");
  }
  program.invocations = std::max(geometry.invocations, 1U);
  for (const Instruction* instruction : findEmitsAndEnds(entry)) {
    program.vertexStreams = std::max(program.vertexStreams, streamOf(instruction) + 1);
  }
  const EmitCounts counts = countEmits(entry);
  const Word most = geometry.maxVerticesOut;
  program.maxVertices = std::min(counts.totalVertices.value_or(most), most);
  program.maxPrimitives =
      program.maxVertices - std::min(program.maxVertices, geometry.verticesPerPrimitive - 1);
  if (counts.totalVertices != program.maxVertices || program.vertexStreams != 1) return;
  if (const std::optional<Word> proven =
          counts.streams.empty() ? 0 : counts.streams[0].primitives) {
    program.maxPrimitives = *proven;
    program.flags |= kHasProvenCount;
  }
}

class GeometryKernel {
 public:
  GeometryKernel(Stage& stage, const Layout& outputs, const Program& program)
      : kernel_(stage),
        entry_(stage.entry),
        outputs_(outputs),
        program_(program),
        records_(module(), "underpass_records"),
        firstVertex_(module(), "underpass_first_vertex"),
        vertices_(module(), "underpass_vertices") {
    for (Word i = 0; i < program.vertexStreams; ++i) strips_.emplace_back(module());
  }

  void convert(const Layout& inputs, uint source) {
    const Word corners = program_.corners[source];
    Instruction* cornerRecords =
        addGlobalVariable(module(), "underpass_corners", spv::StorageClassPrivate,
                          arrayType(module(), uintType(module()), corners));
    kernel_.redirect(false, [&](Builder& b, const Place& place, std::optional<Uint> vertex) {
      if (!vertex) malformed("a geometry shader's input is not an array");
      Instruction* record = b.load(b.access(cornerRecords, {vertex->atMost(corners - 1).value()}));
      return Cursor::at({b, record}, inputs, place);
    });
    replaceEmits();
    kernel_.wrap(kGeometryGrid, [&](Builder& b, Uint number) {
      const Memory& heap = kernel_.heap();
      const Uint primitive = number / program_.invocations;
      const Uint indices =
          kernel_.stream(b, source, offsetof(Stream, indices)) + primitive * corners;
      const Uint records = kernel_.stream(b, source, offsetof(Stream, firstSlot));
      for (Word i = 0; i < corners; ++i) {
        b.store(b.element(cornerRecords, i),
                (records + heap.loadWord(indices + i) * program_.slots[source]).value());
      }
      kernel_.provide(b, spv::BuiltInInvocationId,
                      [&] { return (number % program_.invocations).value(); });
      kernel_.provide(b, spv::BuiltInPrimitiveId, [&] {
        return heap.loadWord(kernel_.stream(b, source, offsetof(Stream, ids)) + primitive).value();
      });
      run(b, number);
    });
  }

 private:
  struct Strip {
    explicit Strip(Module& module)
        : indices(module, "underpass_indices"),
          primitives(module, "underpass_primitives"),
          length(module, "underpass_strip_length"),
          last(module, "underpass_last_vertex"),
          beforeLast(module, "underpass_vertex_before_last") {}

    UintVariable indices, primitives, length, last, beforeLast;
  };

  Module& module() const { return kernel_.module(); }

  void run(Builder& b, Uint number) const {
    const bool isProven = program_.flags & kHasProvenCount;
    const Uint indices = isProven ? kernel_.stream(b, kEmitted, offsetof(Stream, indices))
                                  : kernel_.state(b, offsetof(State, looseIndices));
    const Uint total = kernel_.state(
        b, offsetof(State, grids) + kGeometryGrid * sizeof(Grid) + offsetof(Grid, count));
    records_.set(kernel_.stream(b, kEmitted, offsetof(Stream, firstSlot)));
    firstVertex_.set(number * program_.maxVertices);
    const Word room = program_.maxPrimitives * program_.corners[kEmitted];
    for (Word i = 0; i < strips_.size(); ++i) {
      strips_[i].indices.set(indices + (total * i + number) * room);
    }
    kernel_.runShader(b);
    for (Word i = 0; i < strips_.size() && !isProven; ++i) {
      kernel_.heap().storeWord(
          kernel_.state(b, offsetof(State, emitCounts)) + (total + 1) * i + number,
          strips_[i].primitives.get(b));
    }
  }

  void replaceEmits() {
    std::vector<Function*> emits(strips_.size());
    for (Instruction* instruction : findEmitsAndEnds(entry_)) {
      const Word stream = streamOf(instruction);
      Builder b = Builder::before(module(), instruction);
      if (endsPrimitive(instruction)) {
        strips_[stream].length.set({b, 0U});
      } else {
        if (!emits[stream]) emits[stream] = makeEmit(strips_[stream]);
        b.call(emits[stream]);
      }
      instruction->erase();
    }
  }

  Function* makeEmit(const Strip& strip) const {
    Builder b = Builder::inNewFunction(module(), "underpass_emit", voidType(module()));
    const Uint count = vertices_.get(b);
    b.ifThen(count.isBelow({b, program_.maxVertices}), [&] {
      vertices_.set(count + 1);
      const Uint vertex = firstVertex_.get(b) + count;
      kernel_.storeOutputs(records_.get(b) + vertex * program_.slots[kEmitted], outputs_);
      const Uint length = strip.length.get(b) + 1;
      strip.length.set(length);
      b.ifThen(Uint(b, program_.corners[kEmitted] - 1).isBelow(length),
               [&] { addPrimitive(b, strip, vertex, length); });
      strip.beforeLast.set(strip.last.get(b));
      strip.last.set(vertex);
    });
    b.returnValue();
    return b.function();
  }

  void addPrimitive(Builder& b, const Strip& strip, Uint vertex, Uint length) const {
    const Word count = program_.corners[kEmitted];
    std::vector<Uint> corners{strip.beforeLast.get(b), strip.last.get(b), vertex};
    corners.erase(corners.begin(), corners.end() - count);
    if (count == 3) {
      // Every second triangle swaps the two corners that do not provoke, to keep its winding.
      Instruction* isOdd = ((length + 1) & 1).isNot(0);
      Instruction* isLast = (kernel_.launch(b, offsetof(Launch, flags)) & kProvokesLast).isNot(0);
      auto corner = [&](size_t even, size_t oddFirst, size_t oddLast) {
        Instruction* odd = b.select(isLast, corners[oddLast].value(), corners[oddFirst].value());
        return Uint(b, b.select(isOdd, odd, corners[even].value()));
      };
      corners = {corner(0, 0, 1), corner(1, 2, 0), corner(2, 1, 2)};
    }
    const Uint number = strip.primitives.get(b);
    strip.primitives.set(number + 1);
    const Uint first = strip.indices.get(b) + number * count;
    for (Word i = 0; i < count; ++i) kernel_.heap().storeWord(first + i, corners[i]);
  }

  Kernel kernel_;
  EntryPoint entry_;
  const Layout& outputs_;
  const Program& program_;
  UintVariable records_, firstVertex_, vertices_;
  std::vector<Strip> strips_;
};

}  // namespace

void convertGeometryStage(Stage& stage, const Layout& inputs, const Layout& outputs,
                          Program& program) {
  const Geometry geometry = geometryOf(stage.entry);
  const uint source = program.last;
  if (source == kTessellated && program.corners[source] != geometry.verticesIn) {
    malformed("the geometry shader does not take the primitives that tessellation makes");
  }
  program.flags |= kEmits;
  program.last = kEmitted;
  program.corners[source] = geometry.verticesIn;
  program.corners[kEmitted] = geometry.verticesPerPrimitive;
  program.slots[kEmitted] = std::max(outputs.size(), 1U);
  sizeOutput(stage.entry, geometry, program);
  GeometryKernel(stage, outputs, program).convert(inputs, source);
}

}  // namespace underpass::passes::prepass
