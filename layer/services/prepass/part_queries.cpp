#include "layer/services/prepass/part_queries.h"

namespace underpass::layer {
namespace {

constexpr VkFlags kOfFragments = VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT;
constexpr VkFlags kOfRasterizer = kOfFragments |
                                  VK_QUERY_PIPELINE_STATISTIC_CLIPPING_INVOCATIONS_BIT |
                                  VK_QUERY_PIPELINE_STATISTIC_CLIPPING_PRIMITIVES_BIT;

}  // namespace

void PartQueries::start(std::span<const ActiveQuery> active, std::vector<const Command*>& commands,
                        bool isExtraLayer) {
  active_.assign(active.begin(), active.end());
  commands_ = &commands;
  isExtraLayer_ = isExtraLayer;
}

void PartQueries::add(const ActiveQuery& query) {
  active_.push_back(query);
  maker_.reset();
}

template <class Test>
void PartQueries::stopIf(Test test) {
  std::erase_if(running_, [&](const SpareQuery& it) {
    if (!test(it)) return false;
    commands_->push_back(&ended_.emplace_back(it).end(buffer_));
    return true;
  });
}

std::optional<ActiveQuery> PartQueries::remove(const Command& command) {
  const std::optional<ActiveQuery> ended = layer::takeEnded(active_, command);
  if (ended) stopIf([&](const SpareQuery& it) { return it.own.begin == ended->begin; });
  return ended;
}

void PartQueries::count(Maker maker, uint32_t views) {
  if (std::exchange(maker_, maker) == maker) return;
  for (const ActiveQuery& query : active_) {
    const auto pool = buffer_.device.objects.find<QueryPool>(query.pool);
    if (!pool || isCountedByKernelsAlone(buffer_.device, query)) continue;
    // What a spare is to count of the statistics. Any other kind has all of the bits, or none.
    VkFlags counted = maker == Maker::Kernels ? kOfRasterizer : ~0U;
    if (isExtraLayer_ || maker == Maker::Outliner) counted = kOfFragments;
    if (pool->type == VK_QUERY_TYPE_OCCLUSION) counted = ~0U;
    const bool isWanted = counted == ~0U || (counted & pool->statistics);
    auto isOwn = [&](const SpareQuery& it) { return it.own.begin == query.begin; };
    stopIf([&](const SpareQuery& it) { return isOwn(it) && it.counted != counted; });
    if (!isWanted || std::ranges::any_of(running_, isOwn)) continue;
    SpareQuery& spare = running_.emplace_back(SpareQuery::take(buffer_, query, views));
    spare.counted = counted;
    commands_->push_back(&spare.begin(buffer_));
  }
}

void PartQueries::stop() {
  stopIf([](const SpareQuery&) { return true; });
  maker_.reset();
}

}  // namespace underpass::layer
