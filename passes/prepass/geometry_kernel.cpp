// Each invocation has room for its most vertices and primitives, and writes their indices as it
// emits. Unless the count is proven, it also leaves a count, by which the indices are closed up.

#include "passes/prepass/emits.h"
#include "passes/prepass/stage_kernels.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

class GeometryKernel {
 public:
  GeometryKernel(Stage& stage, const Layout& outputs, const GeometryPlan& plan)
      : kernel_(stage),
        outputs_(outputs),
        plan_(plan),
        firstVertex_(module(), "underpass_first_vertex"),
        vertices_(module(), "underpass_vertices"),
        flags_(module(), "underpass_flags") {
    for (Word i = 0; i < plan.vertexStreams; ++i) strips_.emplace_back(module());
  }

  void convert(const Layout& inputs, StreamShape source) {
    const Memory& records = kernel_.memory(offsetof(StageJob, source.records));
    const Memory& indices = kernel_.memory(offsetof(StageJob, source.indices));
    const Memory& ids = kernel_.memory(offsetof(StageJob, source.ids));
    DetachedStage& shader = kernel_.shader();
    Instruction* cornerRecords =
        addGlobalVariable(module(), "underpass_corners", spv::StorageClassPrivate,
                          arrayType(module(), uintType(module()), source.corners));
    shader.redirect(false, [&](Builder& b, const Place& place, std::optional<Uint> vertex) {
      if (!vertex) malformed("a geometry shader's input is not an array");
      const Uint corner = vertex->atMost(source.corners - 1);
      return Record{records, {b, b.load(b.access(cornerRecords, {corner.value()}))}, inputs}.at(
          place);
    });
    replaceEmits(
        shader.entry(), [&](Builder& b, Word stream) { emit(b, strips_[stream]); },
        [&](Builder& b, Word stream) {
          strips_[stream].length.set({b, 0U});
        });
    kernel_.wrap([&](Builder& b, Uint number) {
      const Uint primitive = number / plan_.invocations;
      for (Word i = 0; i < source.corners; ++i) {
        const Uint record = indices.loadWord(primitive * source.corners + i) * source.slots;
        b.store(b.element(cornerRecords, i), record.value());
      }
      shader.provide(b, spv::BuiltInInvocationId,
                     [&] { return (number % plan_.invocations).value(); });
      shader.provide(b, spv::BuiltInPrimitiveId, [&] { return ids.loadWord(primitive).value(); });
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

  void run(Builder& b, Uint number) {
    const Uint total = kernel_.job(b, offsetof(StageJob, count));
    flags_.set(kernel_.job(b, offsetof(StageJob, assembly.flags)));
    firstVertex_.set(number * plan_.maxVertices);
    const Word room = plan_.maxPrimitives * plan_.output.corners;
    for (Word i = 0; i < strips_.size(); ++i) strips_[i].indices.set((total * i + number) * room);
    kernel_.shader().runShader(b);
    for (Word i = 0; i < strips_.size() && !plan_.hasProvenCount; ++i) {
      const Uint place = total * i + number;
      counts_.storeWord(place, strips_[i].primitives.get(b));
    }
  }

  void emit(Builder& b, const Strip& strip) {
    const Uint count = vertices_.get(b);
    b.ifThen(count.isBelow({b, plan_.maxVertices}), [&] {
      vertices_.set(count + 1);
      const Uint vertex = firstVertex_.get(b) + count;
      kernel_.shader().storeOutputs({records_, vertex * plan_.output.slots, outputs_});
      const Uint length = strip.length.get(b) + 1;
      strip.length.set(length);
      b.ifThen(Uint(b, plan_.output.corners - 1).isBelow(length),
               [&] { addPrimitive(b, strip, vertex, length); });
      strip.beforeLast.set(strip.last.get(b));
      strip.last.set(vertex);
    });
  }

  void addPrimitive(Builder& b, const Strip& strip, Uint vertex, Uint length) const {
    const Word count = plan_.output.corners;
    std::vector<Uint> corners{strip.beforeLast.get(b), strip.last.get(b), vertex};
    corners.erase(corners.begin(), corners.end() - count);
    if (count == 3) {
      // Every second triangle swaps the two corners that do not provoke, to keep its winding.
      Instruction* isOdd = (length + 1).has(1);
      Instruction* isLast = flags_.get(b).has(kProvokesLast);
      auto corner = [&](size_t even, size_t oddFirst, size_t oddLast) {
        return corners[oddLast].orElse(isLast, corners[oddFirst]).orElse(isOdd, corners[even]);
      };
      corners = {corner(0, 0, 1), corner(1, 2, 0), corner(2, 1, 2)};
    }
    const Uint number = strip.primitives.get(b);
    strip.primitives.set(number + 1);
    const Uint start = strip.indices.get(b);
    const Uint first = start + number * count;
    for (Word i = 0; i < count; ++i) indices_.storeWord(first + i, corners[i]);
  }

  Kernel kernel_;
  const Layout& outputs_;
  const GeometryPlan& plan_;
  UintVariable firstVertex_, vertices_, flags_;
  std::vector<Strip> strips_;
  const Memory& records_ = kernel_.memory(offsetof(StageJob, target.records));
  const Memory& indices_ = kernel_.memory(offsetof(StageJob, target.indices));
  const Memory& counts_ = kernel_.memory(offsetof(StageJob, counts));
};

}  // namespace

void convertGeometryStage(Stage& stage, const Layout& inputs, const Layout& outputs,
                          const PrepassPlan& plan) {
  GeometryKernel(stage, outputs, plan.geometry.value())
      .convert(inputs, plan.tessellation ? plan.tessellation->output : plan.assembled);
}

}  // namespace underpass::passes::prepass
