#include "passes/draw/vertex_id.h"

#include "ir/types.h"
#include "passes/draw/draw_parameters.h"
#include "passes/edit/insert_code.h"
#include "passes/edit/replace_input.h"

namespace underpass::passes {
namespace {

using namespace ir;

bool combineWithBase(const EntryPoint& entry, spv::Op operation) {
  if (entry.stage() != spv::ExecutionModelVertex) return false;
  return replaceAtEntry(entry, spv::BuiltInVertexIndex, [&](Builder& b) {
    declareDrawParameters(entry.module());
    const Interface interface(entry);
    Instruction* type = intType(entry.module());
    Instruction* index = b.load(builtInInput(b, interface, spv::BuiltInVertexIndex, type));
    Instruction* base = b.load(builtInInput(b, interface, spv::BuiltInBaseVertex, type));
    return b.apply(operation, index, base);
  });
}

}  // namespace

bool addBaseToVertexId(const EntryPoint& entry) { return combineWithBase(entry, spv::OpIAdd); }

bool subtractBaseFromVertexId(const EntryPoint& entry) {
  return combineWithBase(entry, spv::OpISub);
}

}  // namespace underpass::passes
