// Each invocation shades one vertex. No instance has more primitives than vertices, so it also
// lists the corners of one primitive.

#include "passes/prepass/stage_kernels.h"
#include "passes/prepass/vertex_fetch.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

class VertexKernel {
 public:
  VertexKernel(Stage& stage, std::span<const VertexFormat> formats, const Layout& outputs,
               const PrepassPlan& plan)
      : fetch_(stage.entry, formats), kernel_(stage), outputs_(outputs), plan_(plan) {}

  std::vector<Word> convert(bool storesId) {
    const Memory& sources = kernel_.memory(offsetof(StageJob, table));
    fetch_.attachTo(kernel_.shader());
    kernel_.wrap([&](Builder& b, Uint number) {
      const InputAssembly assembly(kernel_.readOnly(), [&](size_t at) { return job(b, at); });
      const Uint vertices = job(b, offsetof(StageJob, vertices));
      const Uint instance = number / vertices;
      const Uint own = number - instance * vertices;
      // Every part of a fan starts with its centre.
      Instruction* isFan = assembly[offsetof(Assembly, flags)].has(kIsFan);
      Instruction* isCentre = b.apply(spv::OpLogicalAnd, isFan, own.is(0));
      const Uint position = own.orElse(isCentre, job(b, offsetof(StageJob, firstPosition)) + own);
      fetch_.run(
          assembly, kernel_.readOnly(),
          [&](Word i) {
            return sources.loadSlot({b, i});
          },
          position, job(b, offsetof(StageJob, firstInstance)) + instance);
      kernel_.shader().storeOutputs(recordOf(number));
      if (plan_.tessellation) return;
      b.ifThen(own.isBelow(job(b, offsetof(StageJob, primitives))),
               [&] { listPrimitive(assembly, instance, own, number - own, storesId); });
    });
    return fetch_.locations();
  }

 private:
  Uint job(Builder& b, size_t offset) const { return kernel_.job(b, offset); }
  Record recordOf(Uint vertex) const {
    return {records_, vertex * plan_.assembled.slots, outputs_};
  }

  void listPrimitive(const InputAssembly& assembly, Uint instance, Uint own, Uint firstVertex,
                     bool storesId) const {
    Builder& b = own.builder();
    const Word count = plan_.assembled.corners;
    const Uint id = job(b, offsetof(StageJob, firstPrimitive)) + own;
    const Uint number = instance * job(b, offsetof(StageJob, primitives)) + own;
    const Uint firstPosition = job(b, offsetof(StageJob, firstPosition));
    const Uint flags = assembly[offsetof(Assembly, flags)];
    Instruction* isListed = flags.has(kListsCorners);
    std::vector<Uint> corners;
    for (Word i = 0; i < count; ++i) {
      const Uint position = assembly.positionOf(id, {b, i}, count);
      const Uint computed = position - firstPosition.atMost(position);
      const Uint listed = listed_.loadWord((own * count + i).orElse(isListed, own.of(0)));
      corners.push_back(firstVertex + listed.orElse(isListed, computed));
      indices_.storeWord(number * count + i, corners.back());
    }
    if (plan_.geometry) ids_.storeWord(number, id);
    if (!storesId) return;
    // No vertex provokes two primitives.
    const Uint provoking = corners.back().orElse(flags.has(kProvokesLast), corners[0]);
    recordOf(provoking).at(kPrimitiveIdPlace).store(id.value());
  }

  VertexFetch fetch_;
  Kernel kernel_;
  const Layout& outputs_;
  const PrepassPlan& plan_;
  const Memory& listed_ = kernel_.memory(offsetof(StageJob, source.indices));
  const Memory& records_ = kernel_.memory(offsetof(StageJob, target.records));
  const Memory& indices_ = kernel_.memory(offsetof(StageJob, target.indices));
  const Memory& ids_ = kernel_.memory(offsetof(StageJob, target.ids));
};

}  // namespace

void convertVertexStage(Stage& stage, std::span<const VertexFormat> formats, const Layout& outputs,
                        bool storesId, PrepassPlan& plan) {
  plan.locations = VertexKernel(stage, formats, outputs, plan).convert(storesId);
}

}  // namespace underpass::passes::prepass
