#include "layer/entry/entry.h"

namespace underpass::layer {

#include "layer/entry/implementations.inc"

const Implementation& implementationOf(const Description& description) {
  static constexpr Implementation kNone;
  const Implementation* own = kImplementations[description.index()];
  return own ? *own : kNone;
}

void advertise(const Offer& offer, void* answer) {
  offer.advertise(answer);
  for (const Description& it : catalogue()) {
    const auto change = implementationOf(it).advertise;
    if (change && offer.uses(it.name)) change(offer, answer);
  }
}

}  // namespace underpass::layer
