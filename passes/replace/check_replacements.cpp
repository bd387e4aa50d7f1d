#include "passes/replace/check_replacements.h"

#include <algorithm>

#include "ir/grammar.h"
#include "passes/replace/adopt.h"
#include "passes/replace/mismatches.h"

namespace underpass::passes {

using namespace ir;

namespace {

bool isCandidate(const Replacement& replacement) {
  return !replacement.code.empty() && replacement.refusal.empty();
}

bool needsFeature(Word capability) {
  switch (capability) {
    case spv::CapabilityMatrix:
    case spv::CapabilityShader:
    case spv::CapabilityInputAttachment:
    case spv::CapabilitySampled1D:
    case spv::CapabilityImage1D:
    case spv::CapabilitySampledBuffer:
    case spv::CapabilityImageBuffer:
    case spv::CapabilityImageQuery:
    case spv::CapabilityDerivativeControl:
    case spv::CapabilityStorageImageExtendedFormats: return false;
    default: return true;
  }
}

class Checker {
 public:
  Checker(std::vector<Signature> originals, std::span<Replacement> replacements)
      : originals_(std::move(originals)), current_(originals_), replacements_(replacements) {}

  void checkAlone(size_t stage, Shader shader, Word newestSpirvVersion) {
    Replacement& replacement = replacements_[stage];
    auto mismatch = attempt([&] {
      replacement.code = adopt(replacement.code, shader.entryPoint, originals_[stage]);
      shader.code = replacement.code;
      current_[stage] = Signature::of(shader);
      return stateMismatch(current_[stage], originals_[stage],
                           stage > 0 ? &originals_[stage - 1] : nullptr, newestSpirvVersion);
    });
    if (!mismatch) {
      const Error& error = mismatch.error();
      refuse(stage, error.kind == ErrorKind::Unsupported ? error.message : error.describe());
    } else if (!mismatch->empty()) {
      refuse(stage, *mismatch);
    }
  }

  // Returns whether it refused one, which may break a link that held.
  bool checkLinks() {
    for (size_t consumer = 1; consumer < current_.size(); ++consumer) {
      const std::string mismatch = mismatchBefore(consumer, current_);
      if (mismatch.empty()) continue;
      if (const std::optional<size_t> stage = culprit(consumer)) {
        refuse(*stage, mismatch);
        return true;
      }
    }
    return false;
  }

  void warn(size_t stage) {
    std::vector<std::string>& warnings = replacements_[stage].warnings;
    for (const Word capability : current_[stage].capabilities) {
      auto hasIt = [&](const Signature& shader) {
        return shader.capabilities.contains(capability);
      };
      if (!needsFeature(capability) || std::ranges::any_of(originals_, hasIt)) continue;
      warnings.push_back("it adds the capability " +
                         spirv::enumerantName("Capability", capability) +
                         ", whose device feature the application may not have enabled");
    }
    if (originals_[stage].modes.contains(spv::ExecutionModeXfb) &&
        !current_[stage].modes.contains(spv::ExecutionModeXfb)) {
      warnings.emplace_back("it lacks the original's transform feedback");
    }
  }

 private:
  void refuse(size_t stage, const std::string& reason) {
    replacements_[stage].refusal = reason;
    current_[stage] = originals_[stage];
  }

  bool takesTessellatedPrimitives(size_t stage) const {
    return stage >= 2 && originals_[stage].stage == spv::ExecutionModelGeometry;
  }

  std::string mismatchBefore(size_t consumer, const std::vector<Signature>& stages) const {
    const Neighbours now{stages[consumer - 1], stages[consumer]};
    const Neighbours before{originals_[consumer - 1], originals_[consumer]};
    std::string found = linkMismatch(now, before);
    if (found.empty() && takesTessellatedPrimitives(consumer) &&
        primitiveMismatch(originals_[consumer - 2], before).empty()) {
      found = primitiveMismatch(stages[consumer - 2], now);
    }
    return found;
  }

  // The replacement without which the link holds. If no single one is to blame, the last.
  std::optional<size_t> culprit(size_t consumer) const {
    std::optional<size_t> last;
    const size_t involved = takesTessellatedPrimitives(consumer) ? 3 : 2;
    for (size_t back = 0; back < involved; ++back) {
      const size_t stage = consumer - back;
      if (!isCandidate(replacements_[stage])) continue;
      std::vector<Signature> without = current_;
      without[stage] = originals_[stage];
      if (mismatchBefore(consumer, without).empty()) return stage;
      if (!last) last = stage;
    }
    return last;
  }

  std::vector<Signature> originals_;
  std::vector<Signature> current_;  // What would run, with the refusals so far.
  std::span<Replacement> replacements_;
};

}  // namespace

void checkReplacements(std::span<const Shader> originals, std::span<Replacement> replacements,
                       Word newestSpirvVersion) {
  if (std::ranges::none_of(replacements, isCandidate)) return;
  auto signatures = attempt([&] {
    std::vector<Signature> all;
    all.reserve(originals.size());
    for (const Shader& shader : originals) {
      all.push_back(blame(shader, [&] { return Signature::of(shader); }));
    }
    return all;
  });
  if (!signatures) {
    for (Replacement& replacement : replacements) {
      if (!isCandidate(replacement)) continue;
      replacement.refusal =
          "it cannot be compared with the originals: " + signatures.error().describe();
    }
    return;
  }

  Checker checker(std::move(*signatures), replacements);
  for (size_t i = 0; i < originals.size(); ++i) {
    if (isCandidate(replacements[i])) checker.checkAlone(i, originals[i], newestSpirvVersion);
  }
  while (checker.checkLinks()) continue;
  for (size_t i = 0; i < originals.size(); ++i) checker.warn(i);
}

Pass replacePass() {
  return {
      .name = kReplacePass,
      .isAskedFor = [](const Shader& shader, const PipelineState&,
                       const Target&) { return shader.isReplacement; },
      .runOnStage = [](Stage& stage, const Target&, const Colour&) { stage.note(kReplacePass); }};
}

}  // namespace underpass::passes
