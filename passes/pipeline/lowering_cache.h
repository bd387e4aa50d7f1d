#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <variant>

#include "passes/core/pipeline_state.h"
#include "passes/distances/lower_distances.h"

namespace underpass::passes {

// Keeps what lowering has worked out, up to a size; what was used longest ago goes first. Safe to
// use from any thread.
class LoweringCache {
 public:
  static constexpr size_t kDefaultBytes = size_t{16} << 20;

  // What is wanted of a stage's distances.
  enum class Analysis { None, OfInnerStage, OfLastStage };

  // Everything that an answer depends on. `step` also tells the kinds of answer apart: a whole
  // pipeline, the analysis of a stage, or a stage with these edits.
  struct Question {
    std::span<const Shader> shaders;
    const PipelineState& state;
    const Target& target;
    std::variant<std::monostate, Analysis, DistanceEdits> step;
    uint64_t askedPasses = 0;  // For a stage: a bit for each row of the list of passes.
  };

  struct Statistics {
    size_t bytes = 0;
    size_t hits = 0;
    size_t misses = 0;
  };

  explicit LoweringCache(size_t maxBytes = kDefaultBytes) : maxBytes_(maxBytes) {}

  // No lock is held during `work`, so threads that ask at the same moment each do it.
  template <class Answer, class Work, class Measure>
  Answer recall(const Question& question, Work work, Measure bytesOf) {
    if (const auto known = find(question)) return *static_cast<const Answer*>(known.get());
    Answer answer = work();
    keep(question, std::make_shared<const Answer>(answer), sizeof(Answer) + bytesOf(answer));
    return answer;
  }

  Statistics statistics() const;

 private:
  struct Entry {
    std::vector<Shader> shaders;  // Without their code.
    PipelineState state;
    Target target;
    decltype(Question::step) step;
    uint64_t askedPasses;
    std::shared_ptr<const void> answer;
    size_t hash;
    size_t bytes;

    bool answers(const Question& question) const;
  };
  using Entries = std::list<Entry>;

  std::shared_ptr<const void> find(const Question& question);
  void keep(const Question& question, std::shared_ptr<const void> answer, size_t bytes);
  void dropOldest();

  const size_t maxBytes_;
  mutable std::mutex mutex_;
  Entries entries_;  // The latest first.
  std::unordered_multimap<size_t, Entries::iterator> byHash_;
  Statistics statistics_;
};

}  // namespace underpass::passes
