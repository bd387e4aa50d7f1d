#include "tools/inspect/report_sources.h"

#include "tools/inspect/comparison.h"
#include "tools/inspect/lookup.h"

namespace underpass::tools {

size_t ReportSources::addView(const std::string& before, const std::string& after,
                              const std::string& entryPoint) {
  const auto [place, isNew] = viewIndexes_.try_emplace({before, after, entryPoint}, views_.size());
  if (!isNew) return place->second;

  View& view = views_.emplace_back();
  auto show = [&](const char* language, const Translation& left, const Translation& right) {
    view.language = language;
    view.before = embed(left.text);
    view.after = embed(right.text);
  };
  // Both sides must be in one language. If none suits both, one side is better than nothing.
  for (const auto& [language, name] : {std::pair(Language::Glsl, "GLSL"),
                                       {Language::Assembly, "assembly"},
                                       {Language::Ir, "IR"}}) {
    const Translation& left = translate(before, entryPoint, language);
    const Translation& right = translate(after, entryPoint, language);
    if (left.problem.empty() && right.problem.empty()) {
      show(name, left, right);
      if (left.text && right.text)
        view.changes = compare(*left.text, *right.text, language).changes;
      return place->second;
    }
    if (view.problem.empty()) view.problem = left.problem.empty() ? right.problem : left.problem;
  }
  show("GLSL", translate(before, entryPoint, Language::Glsl),
       translate(after, entryPoint, Language::Glsl));
  return place->second;
}

const ReportSources::Translation& ReportSources::translate(const std::string& file,
                                                           const std::string& entryPoint,
                                                           Language language) {
  const auto [place, isNew] = translations_.try_emplace({file, entryPoint, language});
  Translation& translation = place->second;
  if (!isNew || file.empty()) return translation;
  try {
    const ShaderCode shader = loadDumpedShader(*dump_, file, entryPoint);
    translation.text = &distinctTexts_.try_emplace(shaderText(shader, language)).first->first;
  } catch (const std::runtime_error& error) {
    translation.problem = error.what();
  }
  return translation;
}

std::optional<size_t> ReportSources::embed(const std::string* text) {
  if (!text) return std::nullopt;
  std::optional<size_t>& index = distinctTexts_[*text];
  if (!index) {
    index = texts_.size();
    texts_.push_back(text);
  }
  return index;
}

}  // namespace underpass::tools
