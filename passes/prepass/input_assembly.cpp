#include "passes/prepass/input_assembly.h"

namespace underpass::passes::prepass {

using namespace ir;

Uint InputAssembly::positionOf(Uint primitive, Uint corner, Word corners) const {
  Uint codes = words_(offsetof(Assembly, evenCorners));
  if (corners > 2) {
    const Uint odd = words_(offsetof(Assembly, oddCorners));
    codes = odd.orElse(primitive.has(1), codes);
  }
  const Uint code = (codes >> corner * 4) & 15;
  Uint distance = code - kCornerBias;
  if (corners == 6) {
    const Uint before = code.of(1).orElse(primitive.is(0), code.of(~Word{1}));
    const Uint count = words_(offsetof(Assembly, primitives));
    const Uint after = code.of(5).orElse((primitive + 1).is(count), code.of(6));
    distance = before.orElse(code.is(kCornerBefore), distance);
    distance = after.orElse(code.is(kCornerAfter), distance);
  }
  const Uint position = primitive * words_(offsetof(Assembly, step)) + distance;
  return corners == 3 ? code.of(0).orElse(code.is(kCornerCentre), position) : position;
}

Uint InputAssembly::vertexIndexAt(Uint position) const {
  Builder& b = position.builder();
  const Uint zero(b, 0U);
  const Uint mask = words_(offsetof(Assembly, indexMask));
  const Uint first = words_(offsetof(Assembly, firstIndex));
  const Uint count = words_(offsetof(Assembly, indexCount));
  Instruction* isInside = position.isBelow(count - first.atMost(count));
  const Uint bytes = Uint(b, b.apply(spv::OpBitCount, mask.value())) >> 3;
  const Uint place = ((first + position) * bytes).orElse(isInside, zero);
  constexpr size_t kIndices = offsetof(Assembly, indices);
  Instruction* address = b.vector({words_(kIndices).value(), words_(kIndices + 4).value()});
  const Uint word = memory_.at(address).loadWord(place >> 2);
  const Uint index = ((word >> (place & 3) * 8) & mask).orElse(isInside, zero);
  const Uint own = position.orElse(mask.is(0), index);
  return own + words_(offsetof(Assembly, baseVertex));
}

}  // namespace underpass::passes::prepass
