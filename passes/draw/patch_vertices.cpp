#include "passes/draw/patch_vertices.h"

#include "passes/edit/replace_input.h"

namespace underpass::passes {

bool lowerPatchVertices(const ir::EntryPoint& entry, const PatchSize& size,
                        Parameters& parameters) {
  if (size.vertices) return replaceWithConstant(entry, spv::BuiltInPatchVertices, *size.vertices);
  return size.perDraw && replaceAtEntry(entry, spv::BuiltInPatchVertices, [&](ir::Builder& b) {
           return parameters.load(b, Parameter::PatchVertices);
         });
}

}  // namespace underpass::passes
