#include "passes/pipeline/lowering_cache.h"

#include <algorithm>
#include <tuple>

namespace underpass::passes {
namespace {

// For the names, links and bookkeeping of an entry, which are not measured one by one.
constexpr size_t kSmallPartsBytes = 1024;

auto identityOf(const Shader& shader) {
  return std::tie(shader.hash, shader.stage, shader.entryPoint, shader.specialization, shader.name,
                  shader.isPlaceholder, shader.treatments);
}

size_t hashOf(std::span<const Shader> shaders) {
  constexpr size_t kOddFactor = 1'000'003;
  size_t hash = 0;
  for (const Shader& shader : shaders) {
    hash = hash * kOddFactor + std::hash<std::string>()(shader.hash);
    for (const SpecValue& value : shader.specialization) {
      hash = hash * kOddFactor + std::hash<uint64_t>()(value.bits);
    }
  }
  return hash;
}

}  // namespace

bool LoweringCache::Entry::answers(const Question& question) const {
  return step == question.step && askedPasses == question.askedPasses && state == question.state &&
         target == question.target &&
         std::ranges::equal(shaders, question.shaders, {}, identityOf, identityOf);
}

std::shared_ptr<const void> LoweringCache::find(const Question& question) {
  const size_t hash = hashOf(question.shaders);
  const std::lock_guard lock(mutex_);
  for (auto [found, end] = byHash_.equal_range(hash); found != end; ++found) {
    if (!found->second->answers(question)) continue;
    entries_.splice(entries_.begin(), entries_, found->second);
    ++statistics_.hits;
    return found->second->answer;
  }
  ++statistics_.misses;
  return nullptr;
}

void LoweringCache::keep(const Question& question, std::shared_ptr<const void> answer,
                         size_t bytes) {
  Entries added;
  Entry& entry = added.emplace_back(Entry{{question.shaders.begin(), question.shaders.end()},
                                          question.state,
                                          question.target,
                                          question.step,
                                          question.askedPasses,
                                          std::move(answer),
                                          hashOf(question.shaders),
                                          bytes + sizeof(Entry) + kSmallPartsBytes});
  for (Shader& shader : entry.shaders) {
    shader.code = {};
    entry.bytes += shader.specialization.size() * sizeof(SpecValue);
  }
  if (entry.bytes > maxBytes_) return;

  const std::lock_guard lock(mutex_);
  byHash_.emplace(entry.hash, added.begin());
  entries_.splice(entries_.begin(), added);
  statistics_.bytes += entry.bytes;
  while (statistics_.bytes > maxBytes_) dropOldest();
}

void LoweringCache::dropOldest() {
  const auto oldest = std::prev(entries_.end());
  auto indexed = byHash_.equal_range(oldest->hash).first;
  while (indexed->second != oldest) ++indexed;
  byHash_.erase(indexed);
  statistics_.bytes -= oldest->bytes;
  entries_.pop_back();
}

LoweringCache::Statistics LoweringCache::statistics() const {
  const std::lock_guard lock(mutex_);
  return statistics_;
}

}  // namespace underpass::passes
