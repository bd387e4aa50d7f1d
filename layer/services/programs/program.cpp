#include "layer/services/programs/program.h"

namespace underpass::layer {

const Variant& Program::variantFor(const Draw& draw) const {
  // Rules with one adjustment share the bit of the first.
  uint32_t key = 0;
  for (const VariantRule& rule : rules) {
    if (!rule.applies(draw)) continue;
    key |=
        1U << (std::ranges::find(rules, rule.adjustment, &VariantRule::adjustment) - rules.begin());
  }
  if (key == 0 && !own.fetchesVertices()) return own;
  const std::pair whole(key, fetchStateOf ? fetchStateOf(draw) : passes::FetchState{});
  if (key == 0 && whole.second == ownFetchState) return own;
  return variants.get(whole, [&] {
    VariantRequest request{.fetch = whole.second};
    for (size_t i = 0; i < rules.size(); ++i) {
      if (key >> i & 1) request.adjustments.push_back(rules[i].adjustment);
    }
    return compile(request);
  });
}

std::optional<uint32_t> firstInstanceOf(const Command& draw) {
  if (const auto* it = draw.tryAs<cmd::DrawIndirectByteCountEXT>()) return it->firstInstance;
  std::optional<uint32_t> first;
  forEachDirectDraw(draw, [&](const DirectDraw& it) { first = it.firstInstance; });
  return first;
}

bool isCounted(const Command& draw) {
  return draw.id == cmd::DrawIndirectCount::kId || draw.id == cmd::DrawIndexedIndirectCount::kId;
}

bool isIndexed(const Command& draw) {
  return draw.id == cmd::DrawIndexed::kId || draw.id == cmd::DrawIndexedIndirect::kId ||
         draw.id == cmd::DrawIndexedIndirectCount::kId || draw.id == cmd::DrawMultiIndexedEXT::kId;
}

}  // namespace underpass::layer
