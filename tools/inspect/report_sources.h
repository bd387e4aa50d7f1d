#pragma once

#include <unordered_map>

#include "tools/inspect/catalog.h"
#include "tools/inspect/line_diff.h"
#include "tools/inspect/shader.h"

namespace underpass::tools {

// The code that a report shows. Each shader is translated once, and each text is kept once.
class ReportSources {
 public:
  struct View {
    std::string language;
    std::optional<size_t> before, after;  // Indexes of texts.
    std::vector<Change> changes;
    std::string problem;  // Why it is not GLSL, or not there at all.
  };

  explicit ReportSources(const Dump& dump) : dump_(&dump) {}

  // The index of a view of two files in the dump, of which either may be empty.
  size_t addView(const std::string& before, const std::string& after,
                 const std::string& entryPoint);

  const std::vector<View>& views() const { return views_; }
  const std::vector<const std::string*>& texts() const { return texts_; }

 private:
  struct Translation {
    const std::string* text = nullptr;
    std::string problem;
  };

  const Translation& translate(const std::string& file, const std::string& entryPoint,
                               Language language);
  std::optional<size_t> embed(const std::string* text);

  const Dump* dump_;
  std::map<std::tuple<std::string, std::string, Language>, Translation> translations_;
  // With its index, once a view uses it.
  std::unordered_map<std::string, std::optional<size_t>> distinctTexts_;
  std::vector<const std::string*> texts_;
  std::map<std::tuple<std::string, std::string, std::string>, size_t> viewIndexes_;
  std::vector<View> views_;
};

}  // namespace underpass::tools
